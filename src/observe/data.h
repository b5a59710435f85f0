/* What the program's source calls the data of a run. */
#pragma once

#include "facts/observed.h"

/* The own code that a site's blocks count for; or NULL. */
const InstructionProfile *allocation_own_site(const Profile *profile, const AllocationSite *site);
/* For an instruction with an access. It is looked up once, which is slow. */
const AccessedField *observed_field(ObservedRun *run, const ObservedInstruction *instruction);
