libassay_la_SOURCES += src/monitor/causes.c
libassay_la_SOURCES += src/monitor/causes.h
libassay_la_SOURCES += src/monitor/poller.c
libassay_la_SOURCES += src/monitor/poller.h
libassay_la_SOURCES += src/monitor/poller_client.c
libassay_la_SOURCES += src/monitor/poller_client.h
libassay_la_SOURCES += src/monitor/telemetry.c
libassay_la_SOURCES += src/monitor/telemetry.h
