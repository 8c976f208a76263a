/* What the other folders see of MessagePack, and values in it. */
#ifndef PFI_CODEC_FOLDER_H
#define PFI_CODEC_FOLDER_H

#include "codec/checksum.h"
#include "codec/container.h"
#include "codec/header.h"
#include "codec/reader.h"
#include "codec/single.h"
#include "codec/value_codec.h"
#include "codec/writer.h"

#endif
