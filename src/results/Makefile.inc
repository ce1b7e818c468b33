libassay_la_SOURCES += src/results/dedup.c
libassay_la_SOURCES += src/results/dedup.h
libassay_la_SOURCES += src/results/fields.c
libassay_la_SOURCES += src/results/fields.h
libassay_la_SOURCES += src/results/gather.c
libassay_la_SOURCES += src/results/json.c
libassay_la_SOURCES += src/results/json.h
libassay_la_SOURCES += src/results/line.c
libassay_la_SOURCES += src/results/line.h
libassay_la_SOURCES += src/results/line_reader.c
libassay_la_SOURCES += src/results/line_reader.h
libassay_la_SOURCES += src/results/rate.c
libassay_la_SOURCES += src/results/rate.h
libassay_la_SOURCES += src/results/reader.c
libassay_la_SOURCES += src/results/results.h
libassay_la_SOURCES += src/results/store.c
libassay_la_SOURCES += src/results/store.h

if HAVE_SQLITE
libassay_la_SOURCES += src/analysis/history/history.c
libassay_la_SOURCES += src/results/index.c
libassay_la_SOURCES += src/results/index.h
libassay_la_SOURCES += src/analysis/history/series.c
libassay_la_SOURCES += src/analysis/history/series.h
libassay_la_SOURCES += src/results/sqlite.c
libassay_la_SOURCES += src/results/sqlite.h
else
libassay_la_SOURCES += src/results/index_none.c
endif
