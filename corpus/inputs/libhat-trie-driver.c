/* Counts the input's lines in a HAT-trie. Then `list` sorts them, and `prune` looks up and deletes.
 */
#include <hat-trie.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    hattrie_t *trie = hattrie_create();
    char line[256];
    size_t sum = 0, length;
    while (fgets(line, sizeof line, stdin))
        ++*hattrie_get(trie, line, strlen(line));
    if (strcmp(argv[1], "list") == 0) {
        hattrie_iter_t *at = hattrie_iter_begin(trie, true);
        for (; !hattrie_iter_finished(at); hattrie_iter_next(at))
            sum += (size_t)*hattrie_iter_key(at, &length) * *hattrie_iter_val(at);
        hattrie_iter_free(at);
    } else {
        rewind(stdin);
        while (fgets(line, sizeof line, stdin))
            if (hattrie_tryget(trie, line, strlen(line)) && ++sum % 3 == 0)
                hattrie_del(trie, line, strlen(line));
    }
    hattrie_free(trie);
    printf("%zu\n", sum);
    return 0;
}
