# Turns --help into roff. A line "@TOPIC" starts the help of a task or command, of which only what
# the program's own help lacks is kept.

function roff(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    sub(/^ +/, "", text)
    return (text ~ /^[.']/ ? "\\&" : "") text
}

# An entry is a paragraph, or a term with its explanation. Headings wait for their first new entry.
function end_entry() {
    if (entry != "" && !(entry in general)) {
        printf "%s%s%s", section, heading, entry
        section = heading = ""
        if (!topic)
            general[entry] = 1
    }
    entry = ""
}

function start_term(    line, gap) {
    end_entry()
    line = $0
    sub(/^ +/, "", line)
    gap = index(line "  ", "  ")
    entry = ".TP\n\\fB" roff(substr(line, 1, gap - 1)) "\\fR\n"
    if (gap < length(line))
        entry = entry roff(substr(line, gap)) "\n"
}

BEGIN {
    printf ".nr HY 0\n.TH %s 1 \"\" \"Strata %s\" \"User Commands\"\n.nh\n.ad l\n", roff(toupper(name)), version
    printf ".SH NAME\n%s \\- %s\n.SH SYNOPSIS\n", roff(name), summary
}

/^@/ {
    end_entry()
    topic = substr($0, 2)
    section = ".SH \"" roff(toupper(name " " topic)) "\"\n"
    heading = ""
    in_examples = 0
    next
}

/^(Usage:|  or:) / {
    entry = roff(substr($0, 8)) "\n.br\n"
    end_entry()
    next
}

/^$/ {
    end_entry()
    if (!described++)
        heading = ".SH DESCRIPTION\n"
    next
}

/^Options:$/ { heading = topic ? "" : ".SH OPTIONS\n"; next }
/^Example:$/ { heading = topic ? "" : ".SH EXAMPLES\n"; in_examples = 1; next }

in_examples {
    entry = ".PP\n.EX\n" roff($0) "\n.EE\n"
    end_entry()
    next
}

/^[^ ].*:$/ && entry == "" { heading = heading ".SS \"" roff(substr($0, 1, length($0) - 1)) "\"\n"; next }
/^(  [^ ]|      --)/ { start_term(); next }
{ entry = (entry == "" ? ".PP\n" : entry) roff($0) "\n" }
END { end_entry() }
