libassay_la_SOURCES += src/doctor/check_gl.c
libassay_la_SOURCES += src/doctor/check_system.c
libassay_la_SOURCES += src/doctor/check_vecadd.c
libassay_la_SOURCES += src/doctor/doctor.c
libassay_la_SOURCES += src/doctor/doctor.h
libassay_la_SOURCES += src/doctor/probe.c
libassay_la_SOURCES += src/doctor/probe_worker.c
libassay_la_SOURCES += src/doctor/summary.c
