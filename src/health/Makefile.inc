libassay_la_SOURCES += src/health/attribution.c
libassay_la_SOURCES += src/health/attribution.h
libassay_la_SOURCES += src/health/device_faults.c
libassay_la_SOURCES += src/health/device_faults.h
libassay_la_SOURCES += src/health/peaks.c
libassay_la_SOURCES += src/health/peaks.h
libassay_la_SOURCES += src/health/thresholds.c
libassay_la_SOURCES += src/health/thresholds.h
