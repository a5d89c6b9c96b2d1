# Bash completion for rtlcc. It asks the program itself, so it cannot fall behind the options.

# What may follow the command $1, by its help on standard input: subcommands, or further usages.
_rtlcc_subcommands() {
    sed -nE -e '/^Subcommands/,/^$/s/^  ([a-z-]+) .*/\1/p' -e "s/^usage: rtlcc $1 ([a-z-]+) .*/\1/p"
}

# The options of the help on standard input: `-fgoal=speed|size` gives both, `-fregs=N` gives -fregs=.
_rtlcc_options() {
    awk '/^Options:/, /^$/ {
        if (!/^  -/) next
        if ($1 == "--target=NAME") for (i = 2; i <= NF; i++) print "--target=" $i
        else for (i = 1; $i ~ /^-[-a-zA-Z]/ && $i !~ /\.\.\./; i++) {
            if (split($i, parts, "=") == 1) print $i
            else if (parts[2] !~ /\|/) print parts[1] "="
            else for (n = split(parts[2], values, "|"); n; n--) print parts[1] "=" values[n]
        }
    }'
}

# An option that takes one of several names lists them when it is given none.
_rtlcc_choices() {
    "$@" '' 2>&1 < /dev/null | sed -nE "s/.*( takes|; the [a-z]+ are) (.*)/\2/; T
                                        s/, not ''//; s/,| or / /g; p"
}

_rtlcc() {
    local command=("${1/#\~/$HOME}") help words='' typed=${COMP_LINE:0:COMP_POINT}
    local before=${COMP_WORDS[*]:1:COMP_CWORD-1} next
    typed=${typed##*[[:space:]]} # Bash splits $2 at `=`; this is the whole word.
    [[ " $before " == *" -- "* ]] && return

    help=$("${command[@]}" --help)
    while next=$(_rtlcc_subcommands "${command[*]:1}" <<< "$help") && [[ $next ]]; do
        if ((COMP_CWORD == ${#command[@]})); then
            words=$next
            break
        fi
        grep -qxF -- "${COMP_WORDS[${#command[@]}]}" <<< "$next" || break
        command+=("${COMP_WORDS[${#command[@]}]}")
        help=$("${command[@]}" --help)
    done

    if [[ $typed == -* ]]; then
        words=$(_rtlcc_options <<< "$help")
        [[ $help == *'[compile options]'* ]] && words+=" $("${command[0]}" --help | _rtlcc_options)"
    elif [[ $help == *$'\n'"  $3 "@(NAME|KIND|WHICH|WHEN|+([a-z])\|+([a-z|]))" "* ]]; then
        words=$(_rtlcc_choices "${command[@]}" "$3")
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$typed")
    if [[ ${COMPREPLY[*]} == "$typed" && $typed == *= ]]; then
        COMPREPLY=() # A file may follow.
    elif [[ ${COMPREPLY[0]-} == *= ]]; then
        compopt -o nospace 2> /dev/null
    fi
    COMPREPLY=("${COMPREPLY[@]#"${typed%"$2"}"}")
    # The first word may as well be a source file.
    if ((COMP_CWORD == 1)) && [[ $typed != -* ]]; then
        compopt -o filenames 2> /dev/null
        mapfile -t -O ${#COMPREPLY[@]} COMPREPLY < <(compgen -f -- "$2")
    fi
}

complete -o default -F _rtlcc rtlcc
