/* As much of Unity's interface as generated tests use, with the headers that it brings along. */
#include <limits.h>
#include <math.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>

#include "assertions.h"

static struct {
    int CurrentTestFailed;
} Unity;

static void UnityDefaultTestRun(void (*run)(void), const char *name, int line)
{
    (void)line;
    run();
    chaski_stand_in_conclude(name);
}

#define UNITY_BEGIN() (void)0
#define UNITY_END() 0
#define UNITY_TEST_FAIL(line, failure) chaski_stand_in_report(__FILE__, line, failure)
#define TEST_PROTECT() 1

#define TEST_ASSERT_EQUAL_INT(expected, actual) CHASKI_STAND_IN_EQUAL(actual, expected)
#define TEST_ASSERT_EQUAL_UINT(expected, actual) CHASKI_STAND_IN_EQUAL(actual, expected)
#define TEST_ASSERT_EQUAL_INT64(expected, actual) CHASKI_STAND_IN_EQUAL(actual, expected)
#define TEST_ASSERT_EQUAL_UINT64(expected, actual) CHASKI_STAND_IN_EQUAL(actual, expected)
#define TEST_ASSERT_EQUAL_PTR(expected, actual) CHASKI_STAND_IN_EQUAL(actual, expected)
#define TEST_ASSERT_NULL(actual) CHASKI_STAND_IN_EQUAL((actual) == NULL, 1)
#define TEST_ASSERT_NOT_NULL(actual) CHASKI_STAND_IN_EQUAL((actual) != NULL, 1)
#define TEST_ASSERT_EQUAL_STRING(expected, actual) CHASKI_STAND_IN_SAME(actual, expected, -1)
#define TEST_ASSERT_EQUAL_MEMORY(expected, actual, size) CHASKI_STAND_IN_SAME(actual, expected, size)
