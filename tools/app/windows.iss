; Inno Setup's recipe for an installer that needs no administrator: iscc /DVersion=1.2.3 tools\app\windows.iss
[Setup]
AppName=ML Lab
AppVersion={#Version}
DefaultDirName={autopf}\ML Lab
DisableProgramGroupPage=yes
PrivilegesRequired=lowest
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
ChangesAssociations=yes
UninstallDisplayIcon={app}\ML Lab.exe
SourceDir=..\..
SetupIconFile=build\app.ico
OutputDir=dist
OutputBaseFilename=mllab-windows-setup

[InstallDelete]
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "dist\mllab\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\ML Lab"; Filename: "{app}\ML Lab.exe"

[Registry]
Root: HKA; Subkey: "Software\Classes\.mllab"; ValueType: string; ValueData: "MLLab.File"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\MLLab.File"; ValueType: string; ValueData: "ML Lab experiment or lecture"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\MLLab.File\DefaultIcon"; ValueType: string; ValueData: "{app}\ML Lab.exe,0"
Root: HKA; Subkey: "Software\Classes\MLLab.File\shell\open\command"; ValueType: string; ValueData: """{app}\ML Lab.exe"" ""%1"""
