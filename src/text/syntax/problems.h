/* Telling a file's encoding, and explaining in plain words why libyaml stopped. */
#ifndef PFI_YAML_PROBLEM_H
#define PFI_YAML_PROBLEM_H

#include "text/syntax/syntax.h"

#include <yaml.h>

/* libyaml goes by the byte order mark; this also knows UTF-16 without one, and refuses UTF-32. */
pf_status pfi_yaml_choose_encoding(yaml_parser_t *parser, pfi_text_file file);
/* Sets the last error for a parser that has failed, and gives its status. */
pf_status pfi_yaml_explain(const yaml_parser_t *parser, pfi_text_file file);

#endif
