#!/bin/sh
# Usage: mark.sh [--format FORMAT] [--tasks 'TASK ...'] SUBMISSIONS PROBLEMS > marks.csv
# Runs each executable, or .py file, in SUBMISSIONS with the task as its argument. The reports go to feedback/.
format=
tasks='path log-total posteriors'
folders=0
while [ $# -gt 0 ]; do
    case $#:$1 in
        1:--*) folders=wrong ;;
        *:--format) format=$2 && shift ;;
        *:--tasks) tasks=$2 && shift ;;
        *) submissions=$problems problems=$1 folders=$folders+ ;;
    esac
    shift
done
if [ "$folders" != 0++ ] || [ ! -d "$submissions" ]; then
    echo "usage: mark.sh [--format FORMAT] [--tasks 'TASK ...'] SUBMISSIONS PROBLEMS > marks.csv" >&2
    exit 2
fi

judge() {
    hmm-verify diff ${format:+--format "$format"} "$@" -- "$problems" < /dev/null
}

# A spreadsheet would run =1+1, and make a number of 007. After an apostrophe they stay text.
text_cell() {
    printf '"%s"' "$(printf '%s' "$1" | tr '\t\r\n' '   ' | sed "s/\"/\"\"/g; s/^[-=+@.( 0-9]/'&/")"
}

for task in $tasks; do # no student is to blame for problems that cannot be read
    judge --task "$task" -q > /dev/null || [ $? -eq 1 ] || exit 2
done
mkdir -p feedback || exit 2
printf '\357\273\277student,task,accepted,cases,details\n' # the first three bytes tell Excel that it is UTF-8
for file in "$submissions"/*; do
    [ -f "$file" ] || continue
    student=${file##*/}
    program="'$(printf '%s' "$file" | sed "s/'/'\\\\''/g; s,^[^/],./&,")'"
    case $student in
        *.py) student=${student%.py} program="python3 $program" ;;
    esac
    for task in $tasks; do
        # Such as "2 of 3 cases accepted (2 optimal, 1 suboptimal)", or else why it could not be run.
        summary=$(judge --task "$task" --timeout 10 --run "$program $task" 2>&1 > "feedback/$student-$task.txt" | tail -n 1)
        counts=$(printf '%s' "$summary" | tr -d , | sed -n 's/^\([0-9]*\) of \([0-9]*\) cases* accepted.*/\1,\2/p')
        details=$(printf '%s' "$summary" | sed 's/^[0-9,]* of [0-9,]* cases* accepted //; s/^(\(.*\))$/verdicts: \1/')
        printf '%s,%s,%s,%s\n' "$(text_cell "$student")" "$task" "${counts:-0,}" "$(text_cell "$details")"
    done
done
