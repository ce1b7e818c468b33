"""fits_schema.py SCHEMA FILE...: each file has records, and they are as the schema says."""
import json
import sys

import jsonschema

schema = json.load(open(sys.argv[1]))
jsonschema.Draft7Validator.check_schema(schema)
validator = jsonschema.Draft7Validator(schema)
assert sys.argv[2:], 'no file is named'
for name in sys.argv[2:]:
    records = [json.loads(line) for line in open(name)]
    assert records, name + ' is empty'
    for record in records:
        validator.validate(record)
        kind = schema['definitions'][record['record']]
        assert not set(record) - set(kind['properties']) - {'record', 'run'}, record
