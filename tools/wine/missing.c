/* What Windows 10 has and Wine 8 lacks. One library of these stands in for icuuc, mscms and bcryptprimitives. */
#include <windows.h>

BOOLEAN WINAPI SystemFunction036(PVOID buffer, ULONG size); /* RtlGenRandom */

/* Rust's standard library seeds its hash tables with this. */
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE buffer, SIZE_T size) { return SystemFunction036(buffer, size); }

/* Qt asks for further text encodings and for the screen's colour profile, and does without either. */
#define ABSENT(name) __declspec(dllexport) void *name(void) { return NULL; }
ABSENT(ucnv_open) ABSENT(ucnv_close) ABSENT(ucnv_reset) ABSENT(ucnv_getName) ABSENT(ucnv_getMaxCharSize)
ABSENT(ucnv_getToUCallBack) ABSENT(ucnv_getFromUCallBack) ABSENT(ucnv_setToUCallBack) ABSENT(ucnv_setFromUCallBack)
ABSENT(ucnv_toUnicode) ABSENT(ucnv_fromUnicode) ABSENT(ucnv_cbToUWriteUChars) ABSENT(ucnv_cbFromUWriteUChars)
ABSENT(ucnv_toUCountPending) ABSENT(ucnv_fromUCountPending) ABSENT(ucnv_countAvailable) ABSENT(ucnv_getAvailableName)
ABSENT(ucnv_getStandardName) ABSENT(UCNV_FROM_U_CALLBACK_SUBSTITUTE) ABSENT(UCNV_TO_U_CALLBACK_SUBSTITUTE)
ABSENT(OpenColorProfileW) ABSENT(CloseColorProfile) ABSENT(GetColorProfileFromHandle) ABSENT(WcsCreateIccProfile)
