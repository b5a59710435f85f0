#compdef perfcast
# Zsh completion for perfcast. It reads the commands, options and choices from the program's own
# help, so it always suits the version that is run.

local program=${(Q)words[1]/#\~\//$HOME/} line name value action help
local -a specs match mbegin mend
local -i dashes=${words[(i)--]}

if (( CURRENT == 2 )); then
  for line in ${(f)"$($program --help 2>/dev/null)"}; do
    [[ $line == (#b)'  '([a-z]##)' '##([^ ]*) ]] && specs+=("$match[1]:$match[2]")
  done
  _describe -t commands command specs || compadd -- --help --version
  return
fi

# After --, there is a program to run or there are a compiler's arguments.
if (( dashes < CURRENT )); then
  if [[ $words[2] == measure ]]; then
    shift dashes words
    (( CURRENT -= dashes ))
    _normal
  else
    _files
  fi
  return
fi

# Some options select another form of a command, so their names go along, after the --help that
# keeps the command from running.
for line in ${(f)"$($program $words[2] --help ${${(M)words[3,CURRENT-1]:#--?*}%%=*} 2>/dev/null)"}; do
  [[ $line == (#b)'  '(-[-[:alnum:]]##)(\[[^ ]##| [^ ]##|)' '##([^ ]*) ]] || continue
  name=$match[1] value=$match[2] help=$match[3]
  help=${help//(#b)([][\\:])/\\$match[1]}
  case $value in
    *\|*) action="(${${value# }//|/ })" ;;
    *DIR) action=_directories ;;
    ' '(FILE|MODEL|TABLE|COMMAND)) action=_files ;;
    *) action=' ' ;;
  esac
  case $name$value in
    -?' '*) specs+=("*$name+[$help]:${value# }:$action") ;;
    *' '*) specs+=("*$name=[$help]:${value# }:$action") ;;
    *) specs+=("${name}[$help]") ;;
  esac
done

shift words
(( CURRENT-- ))
_arguments : $specs '--help[list these options]' '*:file:_files'
