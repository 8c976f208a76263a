/* What the other folders see of YAML, JSON and outlines. */
#ifndef PFI_TEXT_FOLDER_H
#define PFI_TEXT_FOLDER_H

#include "text/read/read.h"
#include "text/write/writer.h"
#include "text/escape/escape.h"
#include "text/faults.h"
#include "text/print/print.h"
#include "text/write/write.h"
#include "text/values.h"
#include "text/syntax/syntax.h"

#endif
