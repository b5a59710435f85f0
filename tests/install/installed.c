#include "install/installed.h"

/* Naming the component keeps the manifest of the user's own installation from being replaced. */
int install_once(void **state)
{
    (void)state;
    Run run =
        run_shell("DESTDIR=$PWD/stage cmake --install \"$(dirname \"$(command -v perfcast)\")\" "
                  "--component perfcast --prefix /opt/first && mv stage/opt/first '%s'",
                  PREFIX);
    REQUIRE(run.status == 0, "%s", run.err);
    return 0;
}

Run run_installed(const char *script)
{
    return run_shell("set -e; prefix=\"$PWD/%s\"; examples=$prefix/share/doc/perfcast/examples\n"
                     "PATH=$prefix/bin:$PATH\n%s",
                     PREFIX, script);
}

const char *must_run(const char *script)
{
    Run run = run_installed(script);
    REQUIRE(run.status == 0, "exit %d from: %s\nout: %s\nerr: %s", run.status, script, run.out,
            run.err);
    return run.out;
}
