# CPack runs this on the staged tree, to put it as Debian wants it.

set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)
# Debian's zsh looks in site-functions only under /usr/local.
file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
execute_process(COMMAND gzip -9 --no-name ${share}/man/man1/perfcast.1 COMMAND_ERROR_IS_FATAL ANY)
