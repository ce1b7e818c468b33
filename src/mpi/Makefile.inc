libassay_la_SOURCES += src/mpi/bootstrap.c
libassay_la_SOURCES += src/mpi/bootstrap.h
libassay_la_SOURCES += src/mpi/control.c
libassay_la_SOURCES += src/mpi/control.h
libassay_la_SOURCES += src/mpi/pair.c
libassay_la_SOURCES += src/mpi/pair.h
libassay_la_SOURCES += src/mpi/ranks.c
libassay_la_SOURCES += src/mpi/single_rank.c
libassay_la_SOURCES += src/mpi/team.c
libassay_la_SOURCES += src/mpi/team.h
libassay_la_SOURCES += src/mpi/watchdog.c
libassay_la_SOURCES += src/mpi/watchdog.h

if HAVE_MPI
pkglib_LTLIBRARIES += assay_mpi.la
endif
assay_mpi_la_SOURCES = src/mpi/module.c
assay_mpi_la_CPPFLAGS = $(ASSAY_INCLUDES) $(MPI_CFLAGS)
assay_mpi_la_LDFLAGS = $(MODULE_FLAGS) -export-symbols-regex '^assay_comm$$'
assay_mpi_la_LIBADD = libassay-base.la $(MPI_LIBS)
