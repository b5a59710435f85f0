/* The library must not print, so the linker puts these in place of those of base/progress.h. */

void quiet_status(const char *format, ...) __asm__("__wrap_progress_status");
void quiet_note(const char *format, ...) __asm__("__wrap_progress_note");
void quiet_clear(void) __asm__("__wrap_progress_clear");

void quiet_status(const char *format, ...)
{
    (void)format;
}

void quiet_note(const char *format, ...)
{
    (void)format;
}

void quiet_clear(void)
{
}
