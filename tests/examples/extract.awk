# Turns the examples of a manual or Markdown page into calls of the functions in page.bash.
function quoted(text) { gsub(/'/, "'\\''", text); return "'" text "'" }

function emit(   kind) {
    kind = note == "runs until stopped" ? "service" : "example"
    if (code ~ /^\$ /)
        kind = note == "output varies" ? "loose_transcript" : "transcript"
    print kind, quoted(FILENAME ":" start), quoted(code)
}

!start && /^[ \t]*```/ {
    start = FNR
    code = ""
    indent = index($0, "`")
    note = previous ~ /^[ \t]*(; |<!-- )/ ? previous : ""
    gsub(/^[ \t]*(<!-- )?(; )?| -->$/, "", note)
    is_run = /```(sh|bash|console)?$/ && note !~ /^not (shell|run: .+)$/
    next
}
start && /^[ \t]*```$/ {
    if (is_run)
        emit()
    start = 0
    next
}
start {
    line = substr($0, indent)
    # What the reader sees: scdoc takes a backslash as an escape.
    if (FILENAME ~ /\.scd$/) {
        gsub(/\\\\/, "\001", line)
        gsub(/\\/, "", line)
        gsub(/\001/, "\\", line)
    }
    code = code line "\n"
}
{ previous = $0 }
