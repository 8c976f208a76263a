/* What the other folders see of YAML, JSON and outlines. */
#ifndef PFI_TEXT_FOLDER_H
#define PFI_TEXT_FOLDER_H

#include "text/documents.h"
#include "text/draft_values.h"
#include "text/escape.h"
#include "text/faults.h"
#include "text/tree_rules.h"
#include "text/unparse.h"
#include "text/values.h"
#include "text/yaml_tree.h"

#endif
