# ASSAY_SQLITE: sets HAVE_SQLITE, have_SQLITE, SQLITE_CFLAGS, SQLITE_LIBS and sqlite_summary.
AC_DEFUN([ASSAY_SQLITE], [
ASSAY_WITH([sqlite], [SQLite, in which assay history indexes the saved runs])
assay_problem=
AS_IF([test "$with_sqlite" = no], [SQLITE_CFLAGS= SQLITE_LIBS=], [
    ASSAY_LIBRARY([SQLITE], [sqlite3], [sqlite3.h],
                  [sqlite3_db_config(0, SQLITE_DBCONFIG_RESET_DATABASE, 0, 0)])
    test $have_SQLITE = yes || assay_problem="SQLite 3.24 or later was not found; install\
 libsqlite3-dev (Debian, Ubuntu) or sqlite-devel (Fedora, RHEL), or set SQLITE_CFLAGS and\
 SQLITE_LIBS"
])
ASSAY_PART([SQLITE], [sqlite], [$assay_problem], [yes])
AC_SUBST([have_SQLITE])
])
