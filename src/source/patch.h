/* Brings a reading up to date after an edit, without reading the rest of the file again. Private to
 * src/source. */
#pragma once

#include "source/reader.h"

/* The source's tokens must be those after `change`. Returns false if the edit may bear on more than
 * one function's body; the reading is then spoiled, and must be done afresh. */
bool source_patch(Source *source, LexedChange change);
