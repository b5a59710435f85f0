#include "base/files/lock.h"
#include "support/support.h"

#include <fcntl.h>
#include <math.h>

static int open_folder(void)
{
    return open(scratch_path(""), O_RDONLY | O_CLOEXEC);
}

static void test_shared_locks_keep_out_only_an_exclusive_one(void **state)
{
    (void)state;
    int first = open_folder(), second = open_folder(), third = open_folder();
    assert_int_equal(lock_descriptor(first, LOCK_SHARED, 0), LOCK_HELD);
    assert_int_equal(lock_descriptor(second, LOCK_SHARED, 0), LOCK_HELD);
    assert_int_equal(lock_descriptor(third, LOCK_EXCLUSIVE, 0.03), LOCK_BUSY);
    lock_release(first);
    lock_release(second);
    assert_int_equal(lock_descriptor(third, LOCK_EXCLUSIVE, INFINITY), LOCK_HELD);
    first = open_folder();
    assert_int_equal(lock_descriptor(first, LOCK_SHARED, 0), LOCK_BUSY);
    lock_release(first);
    lock_release(third);
    assert_int_equal(lock_descriptor(-1, LOCK_SHARED, INFINITY), LOCK_FAILED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_shared_locks_keep_out_only_an_exclusive_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
