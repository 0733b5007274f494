; Uninstall.exe. To NSIS it is an installer, because NSIS's own kind starts a copy of itself
; and exits with 0 at once, so a script could never learn that it failed.

!include setup.nsh
!insertmacro Describe Uninstaller
Caption "${NAME}"
!define MUI_PAGE_HEADER_TEXT "${NAME}"
!define MUI_PAGE_HEADER_SUBTEXT ""
!define MUI_INSTFILESPAGE_FINISHHEADER_TEXT "$(DONE)"
!define MUI_INSTFILESPAGE_FINISHHEADER_SUBTEXT ""
!define MUI_INSTFILESPAGE_ABORTHEADER_TEXT "${NAME}"
!define MUI_INSTFILESPAGE_ABORTHEADER_SUBTEXT ""
!insertmacro MUI_PAGE_INSTFILES
!insertmacro Languages
!insertmacro Sentence ASK \
    "Remove ${NAME}? Your projects and settings will stay." \
    "Удалить ${NAME}? Ваши проекты и настройки останутся." \
    "要卸载 ${NAME} 吗？你的项目和设置会保留。" \
    "¿Quieres desinstalar ${NAME}? Tus proyectos y ajustes se conservarán."
!insertmacro Sentence DONE "${NAME} was removed." "Программа ${NAME} удалена." "${NAME} 已卸载。" "Se desinstaló ${NAME}."

Var IsMoving

Function .onInit
    StrCpy $INSTDIR $EXEDIR
    SetRegView 64
    ReadRegStr $0 HKLM "${LISTED}" InstallLocation
    ${If} $0 == $INSTDIR
        StrCpy $AllUsers yes
        SetShellVarContext all
    ${EndIf}
    ${IfCmd} MessageBox MB_YESNO|MB_ICONQUESTION "$(ASK)" /SD IDYES IDNO ${||} Abort ${|}
FunctionEnd

Section
    Call RequireRights
    Call ClaimFolder
    StrCpy $IsMoving yes
    ClearErrors
    !insertmacro MoveOut "${OLD}"
    ${If} ${Errors}
        ${Fail} IN_USE "$INSTDIR"
    ${EndIf}
    RMDir /r "${OLD}"
    ReadRegStr $0 SHCTX "${LISTED}" InstallLocation
    ${If} $0 == $INSTDIR ; otherwise the shortcuts belong to a later copy in another folder
        Call Unregister
    ${EndIf}
    Call ReleaseFolder
SectionEnd

; A program cannot delete its own file, so a second one does that once this one has ended.
Function .onInstSuccess
    SetOutPath "$TEMP"
    GetTempFileName $0
    WriteUninstaller $0
    Exec '"$0" /S _?=$INSTDIR'
FunctionEnd

Function Undo
    ${If} $IsMoving == yes
        !insertmacro MoveIn "${OLD}"
    ${EndIf}
    Call ReleaseFolder
FunctionEnd

SilentUnInstall silent
Section Uninstall
    ${For} $0 1 100
        ${IfThen} ${FileExists} "${PROGRAM}" ${|} Quit ${|} ; it has been installed again already
        ClearErrors
        Delete "$INSTDIR\Uninstall.exe"
        ${IfNotThen} ${Errors} ${|} ${Break} ${|}
        Sleep 100
    ${Next}
    RMDir "$INSTDIR"
SectionEnd
