# Reads the logs of the stages. Prints each failure with its first lines of cause, in 22 lines at most.
BEGIN { MAX_LINES = 22; MAX_COLUMNS = 300 }

FNR == 1 { is_open = 0; stage = FILENAME; sub(/.*\//, "", stage) }
/^[^ ]+: [0-9]+ of [0-9]+ in / { is_open = 0; suite = $1 " " }
FNR == 1 && !/ of [0-9]+ in / { suite = "" }
/^not ok|: (fatal )?error: / || (/^make.*\*\*\* / && !has_failure[stage]) {
    lines[++count, 0] = stage ": " suite $0
    is_open = has_failure[stage] = 1
    next
}
/^(ok |make|[0-9]+ passed, )/ { is_open = 0 }
# These lines of bats say nothing of the cause.
/^#? *(--.*)?$|^# +`assert_success. failed$|^# output \(/ { next }
is_open { lines[count, ++sizes[count]] = $0 }

END {
    share = count > 0 ? int(MAX_LINES / count) : 0
    for (i = 1; i <= count && i <= MAX_LINES; i++)
        for (j = 0; j == 0 || (j < share && j <= sizes[i]); j++)
            print substr(lines[i, j], 1, MAX_COLUMNS)
}
