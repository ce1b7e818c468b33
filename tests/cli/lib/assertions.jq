# The functions that a filter of `holds` has. Some replace jq's own, which are true of nothing at
# all: here an empty selection is an error. To assert that there is none, compare with [].

def nonempty: if length == 0 then error("the selection is empty") else . end;

def all: nonempty | map(select(not)) == [];
def all(condition): map([condition] | all) | all;
def all(items; condition): [items] | all(condition);
def any: nonempty | map(select(.)) != [];
def any(condition): map(condition) | any;
def any(items; condition): [items] | any(condition);
def min: nonempty | sort | first;
def max: nonempty | sort | last;
def has($key): keys | index([$key]) != null;

def records($kind): map(select(.record == $kind)) | nonempty;
def results: records("result");
def no_records($kind): all(.record != $kind);
