; The installer, which needs no administrator: makensis -DVERSION=1.2.3 tools/app/windows.nsi
!ifndef APP
  !define APP "..\..\dist\mllab"
!endif
!define CLASSES "Software\Classes"
!define LISTED "Software\Microsoft\Windows\CurrentVersion\Uninstall\ML Lab"

Name "ML Lab"
OutFile "${APP}-windows-setup.exe"
Icon "${APP}\..\..\build\app.ico"
InstallDir "$LOCALAPPDATA\Programs\ML Lab"
RequestExecutionLevel user
ManifestDPIAware true
LoadLanguageFile "${NSISDIR}\Contrib\Language files\English.nlf"
LoadLanguageFile "${NSISDIR}\Contrib\Language files\SimpChinese.nlf"
Page directory
Page instfiles
UninstPage uninstConfirm
UninstPage instfiles

!macro Announce
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)" ; SHCNE_ASSOCCHANGED
!macroend

Section
  SetOutPath "$INSTDIR"
  IfFileExists "$INSTDIR\ML Lab.exe" 0 +2
    RMDir /r "$INSTDIR\_internal" ; an older version's libraries must not mix with these
  File /r "${APP}\*"
  WriteUninstaller "$INSTDIR\Uninstall.exe"
  CreateShortcut "$SMPROGRAMS\ML Lab.lnk" "$INSTDIR\ML Lab.exe"
  WriteRegStr HKCU "${CLASSES}\.mllab" "" "MLLab.File"
  WriteRegStr HKCU "${CLASSES}\MLLab.File" "" "ML Lab experiment or lecture"
  WriteRegStr HKCU "${CLASSES}\MLLab.File\DefaultIcon" "" "$INSTDIR\ML Lab.exe,0"
  WriteRegStr HKCU "${CLASSES}\MLLab.File\shell\open\command" "" '"$INSTDIR\ML Lab.exe" "%1"'
  WriteRegStr HKCU "${LISTED}" "DisplayName" "ML Lab"
  WriteRegStr HKCU "${LISTED}" "DisplayVersion" "${VERSION}"
  WriteRegStr HKCU "${LISTED}" "DisplayIcon" "$INSTDIR\ML Lab.exe"
  WriteRegStr HKCU "${LISTED}" "UninstallString" '"$INSTDIR\Uninstall.exe"'
  !insertmacro Announce
SectionEnd

; Only what was installed goes, since the user may have chosen a folder that holds other things.
Section Uninstall
  RMDir /r "$INSTDIR\_internal"
  Delete "$INSTDIR\ML Lab.exe"
  Delete "$INSTDIR\mllab.exe"
  Delete "$INSTDIR\THIRD-PARTY-NOTICES.txt"
  Delete "$INSTDIR\Uninstall.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\ML Lab.lnk"
  DeleteRegKey HKCU "${CLASSES}\.mllab"
  DeleteRegKey HKCU "${CLASSES}\MLLab.File"
  DeleteRegKey HKCU "${LISTED}"
  !insertmacro Announce
SectionEnd
