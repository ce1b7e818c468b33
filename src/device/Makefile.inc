libassay_la_SOURCES += src/device/affinity.c
libassay_la_SOURCES += src/device/inventory.c
libassay_la_SOURCES += src/device/inventory.h
libassay_la_SOURCES += src/device/null_backend.c
libassay_la_SOURCES += src/device/select.c
libassay_la_SOURCES += src/device/select.h
libassay_la_SOURCES += src/device/visibility.c
libassay_la_SOURCES += src/device/visibility.h
