# Bash completion for heddle. Commands, options and their values are read from its --help.

# Prints what may stand at the cursor, or nothing where a file's name goes.
_heddle_words() {
    local heddle=${1/#\~/$HOME} word=$2 command=${COMP_WORDS[1]}
    if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
        "$heddle" --help | sed -nE 's/^  ([a-z+]+(, [a-z+]+)*) .*/\1/p' | tr -d ,
        echo --help --version
        return
    fi
    [[ $command == cc || $command == c++ ]] && return

    local help i awaited= # what the latest option takes
    help=$("$heddle" "$command" --help)
    for ((i = 2; i < COMP_CWORD; i++)); do
        case ${COMP_WORDS[i]} in
        [=:]) awaited=${awaited:-VALUE} ;; # bash splits words at these
        --) return ;;
        -*) awaited=$(sed -nE "s/^ +(-., )?(${COMP_WORDS[i]//[^a-z-]/}(, [^ ]+)?) ([^ -]\S*) .*/\4/p" <<<"$help") ;;
        *)
            [[ ! $awaited && $help == *'[--] PROGRAM'* ]] && return # the rest is the program's
            awaited=
            ;;
        esac
    done
    case $awaited in
    NAME) sed -nE '/^Strategies/,$ s/^  ([a-z][a-z-]*) .*/\1/p' <<<"$help" ;;
    *'|'*) echo "${awaited//|/ }" ;;
    '') [[ $word == -* ]] && sed -nE 's/^ +(-., )?(--[a-z-]+) .*/\2/p' <<<"$help" ;;
    esac
}

_heddle() {
    mapfile -t COMPREPLY < <(compgen -W "$(_heddle_words "$1" "$2" 2>/dev/null)" -- "$2")
}

complete -o default -o bashdefault -F _heddle heddle
