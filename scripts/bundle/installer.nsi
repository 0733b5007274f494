; The Windows installer. It installs for one user, or with /AllUsers for everyone.
; It unpacks beside the old version and then swaps the two, so a failure leaves the old one as it was.
; scripts/build.py also defines APP (the built folder) and UNINSTALLER.

SetCompressor /SOLID lzma
AllowSkipFiles off
!include setup.nsh
!include WordFunc.nsh
!insertmacro Describe Setup
; First in the archive, or a run with nothing to install would unpack everything to reach it.
ReserveFile /plugin System.dll

!insertmacro MUI_PAGE_INSTFILES
!define MUI_FINISHPAGE_RUN "${PROGRAM}"
!insertmacro MUI_PAGE_FINISH
!insertmacro Languages

Var Registered ; the folder of the copy that Windows knew of before
Var MadeFolder ; the outermost folder that this run made
Var Progress

Function .onInit
    SetRegView 64
    StrCpy $1 "$LOCALAPPDATA\Programs"
    ${GetParameters} $0
    ClearErrors
    ${GetOptions} $0 /AllUsers $0
    ${IfNot} ${Errors}
        StrCpy $AllUsers yes
        SetShellVarContext all
        StrCpy $1 "$PROGRAMFILES64"
    ${EndIf}
    ReadRegStr $Registered SHCTX "${LISTED}" InstallLocation

    ; NSIS would quietly ignore a /D that is in quotes, or that names a missing drive.
    System::Call "kernel32::GetCommandLineW() w .r0"
    ClearErrors
    ${WordFind} $0 "/D=" "E+1}" $0
    ${IfNot} ${Errors}
        ${WordReplace} $0 '"' "" "+" $0
        System::Call "kernel32::GetFullPathNameW(w r0, i ${NSIS_MAX_STRLEN}, w .r0, p 0)"
        StrCpy $INSTDIR $0
    ${ElseIf} $Registered != ""
        StrCpy $INSTDIR $Registered
    ${Else}
        StrCpy $INSTDIR "$1\${NAME}"
    ${EndIf}
FunctionEnd

Section
    Call RequireRights
    ; The program is asked for its version, because a roaming profile carries the registry but not the files.
    ${GetFileVersion} "${PROGRAM}" $0
    ${IfNot} ${Silent}
    ${OrIf} $0 != "${VERSION}.0"
        Call MakeFolder
        Call ClaimFolder
        Call Unpack
        Call Swap
    ${EndIf}
    ReadRegStr $0 SHCTX "${LISTED}" DisplayVersion
    ${If} $Progress != ""
    ${OrIf} $0 != "${VERSION}"
    ${OrIf} $Registered != $INSTDIR
        Call Register
    ${EndIf}
    ${If} $Lock != ""
        RMDir /r "${OLD}"
    ${EndIf}
    Call ReleaseFolder
SectionEnd

Function MakeFolder
    StrCpy $0 $INSTDIR
    ${DoUntil} ${FileExists} "$0\*"
        StrCpy $MadeFolder $0
        ${GetParent} $0 $0
    ${LoopUntil} $0 == ""
    CreateDirectory "$INSTDIR"
FunctionEnd

Function Unpack
    SetOutPath "${NEW}"
    File /r "${APP}\*"
    File /oname=Uninstall.exe "${UNINSTALLER}"
    SetOutPath "$INSTDIR"
FunctionEnd

Function Swap
    StrCpy $Progress "old is leaving"
    ClearErrors
    !insertmacro MoveOut "${OLD}"
    !insertmacro Move Uninstall.exe "$INSTDIR" "${OLD}"
    ${IfNot} ${Errors}
        StrCpy $Progress "new is coming"
        !insertmacro Move Uninstall.exe "${NEW}" "$INSTDIR"
        !insertmacro MoveIn "${NEW}"
        ${IfNotThen} ${Errors} ${|} Return ${|}
    ${EndIf}
    ${Fail} IN_USE "$INSTDIR"
FunctionEnd

!macro Shortcut folder
    ClearErrors
    CreateDirectory "${folder}"
    CreateShortcut /NoWorkingDir "${folder}\${NAME}.lnk" "${PROGRAM}"
    ${IfNot} ${FileExists} "${folder}\${NAME}.lnk"
        ${Fail} CANNOT_WRITE "${folder}"
    ${EndIf}
!macroend

Function Register
    !insertmacro Shortcut "$SMPROGRAMS"
    ${If} $AllUsers == yes
        !insertmacro Shortcut "$DESKTOP"
    ${EndIf}

    ClearErrors
    WriteRegStr SHCTX "${CLASSES}\.dlab" "" "${KIND}"
    WriteRegStr SHCTX "${CLASSES}\${KIND}" "" "${NAME}"
    WriteRegStr SHCTX "${CLASSES}\${KIND}\DefaultIcon" "" "${PROGRAM},0"
    WriteRegStr SHCTX "${CLASSES}\${KIND}\shell\open\command" "" '"${PROGRAM}" "%1"'
    ${IfNot} ${Errors}
        WriteRegStr SHCTX "${LISTED}" DisplayName "${NAME}"
        WriteRegStr SHCTX "${LISTED}" Publisher "${PUBLISHER}"
        WriteRegStr SHCTX "${LISTED}" DisplayIcon "${PROGRAM}"
        WriteRegStr SHCTX "${LISTED}" InstallLocation "$INSTDIR"
        WriteRegStr SHCTX "${LISTED}" UninstallString '"$INSTDIR\Uninstall.exe"'
        WriteRegStr SHCTX "${LISTED}" QuietUninstallString '"$INSTDIR\Uninstall.exe" /S'
        WriteRegDWORD SHCTX "${LISTED}" NoModify 1
        WriteRegDWORD SHCTX "${LISTED}" NoRepair 1
        WriteRegStr SHCTX "${LISTED}" DisplayVersion "${VERSION}"
        ${IfNot} ${Errors}
            ${RefreshShellIcons}
            Return
        ${EndIf}
    ${EndIf}
    ${Fail} CANNOT_WRITE "Windows Registry"
FunctionEnd

Function Undo
    ${If} $Progress == "new is coming"
        ${IfThen} $Registered == "" ${|} Call Unregister ${|}
        !insertmacro MoveOut "${NEW}"
        !insertmacro Move Uninstall.exe "$INSTDIR" "${NEW}"
    ${EndIf}
    ${If} $Progress != ""
        !insertmacro Move Uninstall.exe "${OLD}" "$INSTDIR"
        !insertmacro MoveIn "${OLD}"
    ${EndIf}
    Call ReleaseFolder
    ${If} $MadeFolder != ""
        StrCpy $0 $INSTDIR
        ${Do}
            RMDir $0
            ${IfThen} $0 == $MadeFolder ${|} ${Break} ${|}
            ${GetParent} $0 $0
        ${LoopUntil} $0 == ""
    ${EndIf}
FunctionEnd

; NSIS stops by itself when it cannot write a file, as on a full disk.
Function .onInstFailed
    ${If} $Reason == ""
        ${Fail} CANNOT_WRITE "$INSTDIR"
    ${EndIf}
FunctionEnd
