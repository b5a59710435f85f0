/* Completes a walk's facts, so that they stand without the walk and its synthetic inputs. */
#pragma once

#include "whatif/whatif.h"

/* Adds the objects and fields, the footprints, and each loop's blocks, critical path and sizes, in
 * the analysis's arena. Returns the trace's facts. */
const Facts *assumed_facts_complete(const FunctionAnalysis *analysis, WalkTrace *trace);
