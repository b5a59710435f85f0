/* The build under test, installed into the scratch folder. */
#pragma once

#include "support/support.h"

/* Where it is, below the scratch folder. It was installed elsewhere, and then moved. */
#define PREFIX "my tools"

/* A cmocka set-up, which installs it. */
int install_once(void **state);

/* As run_shell, with the installed program first on PATH, $prefix set, and $examples the folder of
 * the installed examples. */
Run run_installed(const char *script);
/* The same, which must succeed. Returns its standard output. */
const char *must_run(const char *script);
