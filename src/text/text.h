/* YAML in and out, and JSON and outlines out. */
#ifndef PFI_TEXT_H
#define PFI_TEXT_H

#include "text/edit/edit.h"
#include "text/escape/escape.h"
#include "text/print/print.h"
#include "text/read/read.h"
#include "text/syntax/syntax.h"
#include "text/write/write.h"

#endif
