; What the installer and the uninstaller share. scripts/build.py defines OUTPUT, ICON and VERSION.

Unicode true
RequestExecutionLevel user
ManifestDPIAware true
!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh

!define NAME "Descent Lab"
!define PUBLISHER "The Descent Lab authors"
!define PROGRAM "$INSTDIR\${NAME}.exe"
!define KIND "DescentLab.Project"
!define CLASSES "Software\Classes"
!define LISTED "Software\Microsoft\Windows\CurrentVersion\Uninstall\DescentLab"
; These are inside the program's folder, so that a move is a renaming, which cannot stop halfway.
!define NEW "$INSTDIR\_descent-lab-new"
!define OLD "$INSTDIR\_descent-lab-old"
!define LOCK "$INSTDIR\_descent-lab.lock"
!define MUI_ICON "${ICON}"

; Exit statuses. NSIS itself uses 1 and 2.
!define CANNOT_WRITE 3
!define IN_USE 4
!define NOT_ADMINISTRATOR 5

Name "${NAME}"
OutFile "${OUTPUT}"
Var AllUsers
Var Lock
Var Reason
Var Status

!macro Describe title
    VIProductVersion "${VERSION}.0"
    VIAddVersionKey /LANG=0 ProductName "${NAME}"
    VIAddVersionKey /LANG=0 CompanyName "${PUBLISHER}"
    VIAddVersionKey /LANG=0 LegalCopyright "${PUBLISHER}"
    VIAddVersionKey /LANG=0 FileDescription "${NAME} ${title}"
    VIAddVersionKey /LANG=0 FileVersion "${VERSION}"
    VIAddVersionKey /LANG=0 ProductVersion "${VERSION}"
!macroend

!macro Sentence id english russian chinese spanish
    LangString ${id} ${LANG_ENGLISH} "${english}"
    LangString ${id} ${LANG_RUSSIAN} "${russian}"
    LangString ${id} ${LANG_SIMPCHINESE} "${chinese}"
    LangString ${id} ${LANG_SPANISH} "${spanish}"
!macroend

; NSIS wants these after the pages.
!macro Languages
    !insertmacro MUI_LANGUAGE English
    !insertmacro MUI_LANGUAGE Russian
    !insertmacro MUI_LANGUAGE SimpChinese
    !insertmacro MUI_LANGUAGE Spanish
    !insertmacro Sentence CANNOT_WRITE \
        "Nothing was changed. The disk is full, or you may not write here: $0" \
        "Ничего не изменено. Диск заполнен, или у вас нет права записи сюда: $0" \
        "未做任何更改。磁盘已满，或者你无权写入此位置：$0" \
        "No se cambió nada. El disco está lleno o no tienes permiso para escribir aquí: $0"
    !insertmacro Sentence IN_USE \
        "Nothing was changed. Close ${NAME} and try again. Files are in use here: $0" \
        "Ничего не изменено. Закройте ${NAME} и повторите попытку. Файлы заняты в папке: $0" \
        "未做任何更改。请关闭 ${NAME} 后重试。此位置的文件正在使用中：$0" \
        "No se cambió nada. Cierra ${NAME} e inténtalo de nuevo. Hay archivos en uso aquí: $0"
    !insertmacro Sentence NOT_ADMINISTRATOR \
        "Nothing was changed. To change this for all users, run it as an administrator: $0" \
        "Ничего не изменено. Чтобы внести изменения для всех пользователей, запустите от имени администратора: $0" \
        "未做任何更改。要为所有用户进行更改，请以管理员身份运行：$0" \
        "No se cambió nada. Para hacer el cambio para todos los usuarios, ejecútalo como administrador: $0"
!macroend

; Each program has its own Undo, which takes back what it has done so far.
!macro Fail why place
    StrCpy $0 "${place}"
    StrCpy $Reason "$(${why})"
    StrCpy $Status ${${why}}
    Call Fail
!macroend
!define Fail "!insertmacro Fail"

Function Fail
    Call Undo
    Call Explain
    Abort "$Reason"
FunctionEnd

; A silent run must never wait for a click, so it tells the console and a log instead.
Function Explain
    SetErrorLevel $Status
    FileOpen $0 "$TEMP\descent-lab-setup.log" w
    FileWriteUTF16LE /BOM $0 "$Reason$\r$\n"
    FileClose $0
    System::Call "kernel32::GetStdHandle(i -12) p .r0"
    System::Call "kernel32::GetFileType(p r0) i .r1"
    ${If} $1 = 1 ; a file
    ${OrIf} $1 = 3 ; a pipe
        FileWrite $0 "$Reason$\r$\n"
    ${Else}
        System::Call "kernel32::AttachConsole(i -1)"
        System::Call "kernel32::GetStdHandle(i -12) p .r0"
        StrCpy $1 "$Reason$\r$\n"
        StrLen $2 $1
        System::Call "kernel32::WriteConsoleW(p r0, w r1, i r2, *i, p 0)"
    ${EndIf}
    MessageBox MB_ICONSTOP "$Reason" /SD IDOK
FunctionEnd

Function RequireRights
    ${If} $AllUsers == yes
        System::Call "shell32::IsUserAnAdmin() i .r0"
        ${If} $0 = 0
            ${Fail} NOT_ADMINISTRATOR "$EXEPATH"
        ${EndIf}
    ${EndIf}
FunctionEnd

; Windows lets a running program be moved, but not opened for writing.
!macro RequireClosed name
    ${If} ${FileExists} "$INSTDIR\${name}"
        FileOpen $0 "$INSTDIR\${name}" a
        ${If} $0 == ""
            ${Fail} IN_USE "$INSTDIR"
        ${EndIf}
        FileClose $0
    ${EndIf}
!macroend

; Holding the lock proves that the folder can be written, and keeps a second installer out.
Function ClaimFolder
    FileOpen $Lock "${LOCK}" w
    ${If} $Lock == ""
    ${AndIf} ${FileExists} "${LOCK}"
        ${Fail} IN_USE "$INSTDIR"
    ${ElseIf} $Lock == ""
        ${Fail} CANNOT_WRITE "$INSTDIR"
    ${EndIf}
    !insertmacro RequireClosed "${NAME}.exe"
    !insertmacro RequireClosed "descent-lab.exe"
    ; A power cut may have left these.
    RMDir /r "${NEW}"
    RMDir /r "${OLD}"
    ${If} ${FileExists} "${NEW}"
    ${OrIf} ${FileExists} "${OLD}"
        ${Fail} IN_USE "$INSTDIR"
    ${EndIf}
FunctionEnd

Function ReleaseFolder
    ${If} $Lock != ""
        SetOutPath "$TEMP"
        RMDir /r "${NEW}"
        RMDir "${OLD}"
        FileClose $Lock
        StrCpy $Lock ""
        Delete "${LOCK}"
    ${EndIf}
FunctionEnd

!macro Move name from to
    ${If} ${FileExists} "${from}\${name}"
        Rename "${from}\${name}" "${to}\${name}"
    ${EndIf}
!macroend

; These move only what the installer put there, so a project that was saved beside the program stays.
; The window's program leaves first and comes last, so wherever it is found, the rest is whole.
!macro MoveOut to
    CreateDirectory "${to}"
    !insertmacro Move "${NAME}.exe" "$INSTDIR" "${to}"
    !insertmacro Move "descent-lab.exe" "$INSTDIR" "${to}"
    !insertmacro Move "descent-lab-licences" "$INSTDIR" "${to}"
    !insertmacro Move "_descent-lab" "$INSTDIR" "${to}"
!macroend

!macro MoveIn from
    !insertmacro Move "_descent-lab" "${from}" "$INSTDIR"
    !insertmacro Move "descent-lab-licences" "${from}" "$INSTDIR"
    !insertmacro Move "descent-lab.exe" "${from}" "$INSTDIR"
    !insertmacro Move "${NAME}.exe" "${from}" "$INSTDIR"
!macroend

Function Unregister
    Delete "$SMPROGRAMS\${NAME}.lnk"
    ${If} $AllUsers == yes
        Delete "$DESKTOP\${NAME}.lnk"
    ${EndIf}
    ReadRegStr $0 SHCTX "${CLASSES}\.dlab" ""
    ${If} $0 == "${KIND}"
        DeleteRegKey SHCTX "${CLASSES}\.dlab"
    ${EndIf}
    DeleteRegKey SHCTX "${CLASSES}\${KIND}"
    DeleteRegKey SHCTX "${LISTED}"
    ${RefreshShellIcons}
FunctionEnd
