AC_INIT([library], [1])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CC
AC_PROG_RANLIB
AC_CHECK_FUNC([memcmp], [], [AC_MSG_ERROR([memcmp was not found])])
AC_CHECK_FUNC([no_such_function], [AC_MSG_ERROR([a missing function was found])])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
