# Joins the runtime's sources into FOLDER/prefab.c, and their public headers into FOLDER/prefab.h.
# Usage: awk -f join.awk FOLDER PREAMBLE SOURCE...
#
# Every name that is local to a source gets that source's number, whether it clashes or not. So a
# use that is renamed wrongly, or missed, names nothing, and the compiler says so.
BEGIN {
    code = ARGV[1] "/prefab.c"
    header = ARGV[1] "/prefab.h"
    while (read(ARGV[2]))
        print line >code
    for (source = 3; source < ARGC; source++)
        join(ARGV[source])

    print "/* The API of prefab's runtime, for prefab.c; written by `make amalgamation`. */" >header
    print "#ifndef PF_PREFAB_H\n#define PF_PREFAB_H\n" >header
    for (number = 1; number <= public_count; number++)
        publish(public[number])
    print "#endif" >header
}

function read(file,    status) {
    if ((status = (getline line <file)) < 0) {
        print "amalgamation: cannot read " file | "cat >&2"
        exit 1
    }
    if (!status)
        close(file)
    return status
}

# Puts the file after all that it includes, each once.
function join(file,    parts) {
    if (joined[file]++)
        return
    while (read(file))
        if (split(line, parts, /["<>]/) && line ~ /^#include ("|<prefab\/)/)
            join((line ~ /^#include "/ ? "src/" : "include/") parts[2])
    if (file ~ /^include\//) {
        public[++public_count] = file
        return
    }
    split("", local)
    split("", macros)
    split("", is_member)
    split("", is_shared)
    scan(file)
    parse(file ~ /\.c$/)
    print "\n/* " file " */" >code
    write(file ~ /\.c$/)
}

# Fills `tokens`, with the spaces and comments before each in `gaps`.
function scan(file,    gap, in_comment, continued, words) {
    count = 0
    while (read(file)) {
        # The preamble has the feature macros, which must come before every system header.
        if (line ~ /^#include ("|<prefab\/)|^#define _DEFAULT_SOURCE/)
            continue
        if (split(line, words, /[ (]/) && words[1] == "#define")
            macros[words[2]]
        continued = (continued || line ~ /^#/) + (line ~ /^#include/)
        while (line != "") {
            if (in_comment || line ~ /^\/\*/) {
                if (in_comment = !match(line, /\*\//))
                    RLENGTH = length(line)
                else
                    RLENGTH += RSTART - 1
            } else if (!match(line, continued == 2 ? "^.+" : "^ +")) {
                match(line, /^([A-Za-z0-9_]+|"([^"\\]|\\.)*"|'([^'\\]|\\.)*'|->|.)/)
                tokens[++count] = substr(line, 1, RLENGTH)
                gaps[count] = gap
                in_directive[count] = continued
                gap = ""
                line = substr(line, RLENGTH + 1)
                continue
            }
            gap = gap substr(line, 1, RLENGTH)
            line = substr(line, RLENGTH + 1)
        }
        continued = continued && tokens[count] == "\\"
        gap = gap "\n"
    }
    tokens[count + 1] = ""
    gaps[count + 1] = gap
}

# Finds the file's own names and its structs' members, and the declarations that files share.
function parse(is_source,    at, token, before, after, depth, inside, start, head, declares) {
    inside[depth = 0] = "file"
    for (at = 1; at <= count; at++) {
        if (in_directive[at])
            continue
        token = tokens[at]
        before = tokens[at - 1]
        after = tokens[at + 1]
        if (!start) {
            start = at
            head = ""
        }
        if (!depth)
            head = head " " token
        if (token == "{") {
            inside[++depth] = before ~ /^(struct|union|enum)$/ ? before : tokens[at - 2]
        } else if (token ~ /^[[(]$/) {
            inside[++depth] = token
        } else if (token ~ /^[])}]$/) {
            if (!--depth && head ~ /\( [{]$/ && head !~ /=/)
                start = 0
        } else if (token == ";" && !depth) {
            start = 0
        } else if (before ~ /^(struct|union|enum)$/) {
            if (after == "{" && token !~ /^pfi?_/)
                local[token]
        } else if (inside[depth] == "enum") {
            if (before ~ /^[{,]$/)
                local[token]
        } else if (token ~ /^[A-Za-z]/ && token !~ /^(struct|union|enum|PFI_[A-Z_]+)$/) {
            # As in `int (*name)(void)`, where the name belongs outside its brackets.
            declares = (tokens[at - 2] before after) == "(*)" ? depth - 1 : -1
            if (after ~ /^[[(=;,:]$/)
                declares = depth
            if (inside[declares] ~ /^(struct|union)$/)
                is_member[at]
            else if (declares == 0 && head !~ /=[^,]*$/)
                declare(token, start, head, is_source)
        }
    }
}

function declare(name, start, head, is_source) {
    if (name !~ /^pfi?_/)
        local[name]
    else if (name ~ /^pf_/ && is_source)
        defined[name]
    else if (head !~ / (static|PFI_INLINE|typedef) /)
        is_shared[start]
}

function write(is_source,    at, renames, name) {
    for (at = 1; at <= count + 1; at++) {
        renames = is_source && (tokens[at] in local) && !(at in is_member) &&
                  tokens[at - 1] !~ /^([.]|->)$/
        name = tokens[at] (renames ? "__" (source - 2) : "")
        if (at in is_shared)
            name = "PFI_PRIVATE" (name == "extern" ? "" : " " name)
        printf "%s%s", gaps[at], name >code
    }
    if (is_source)
        for (name in macros)
            print "#undef " name >code
}

# Copies a public header, without the functions that the runtime lacks and their comments.
function publish(file,    comment, text, dropped) {
    while (read(file)) {
        if (line ~ /^#include <prefab\//)
            continue
        text = line
        while (text ~ /^\/\*/ && line !~ /\*\// || text ~ /^PF_API/ && line !~ /;/)
            text = read(file) ? text "\n" line : ""
        if (dropped && text !~ /^PF_API/)
            comment = ""
        dropped = text ~ /^PF_API/ && match(text, /pf_[a-z0-9_]+\(/) &&
                  !(substr(text, RSTART, RLENGTH - 1) in defined)
        if (text ~ /^\/\*/) {
            comment = comment text "\n"
        } else if (!dropped) {
            print comment text >header
            comment = ""
        }
    }
    print "" >header
}
