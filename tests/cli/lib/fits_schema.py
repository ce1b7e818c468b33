"""fits_schema.py SCHEMA FILE...: each file has records, and they are as the schema says."""
import json
import sys

import jsonschema


def close(part):
    """The schema lets later releases add keys. This one must write none that it does not list."""
    if 'properties' in part:
        part['additionalProperties'] = False
        for member in part['properties'].values():
            close(member.get('items', member))


schema = json.load(open(sys.argv[1]))
jsonschema.Draft7Validator.check_schema(schema)
for kind in schema['definitions'].values():
    kind.get('properties', {}).update(schema['properties'])
    close(kind)
validator = jsonschema.Draft7Validator(schema)
assert sys.argv[2:], 'no file is named'
for name in sys.argv[2:]:
    records = [json.loads(line) for line in open(name)]
    assert records, name + ' is empty'
    for record in records:
        validator.validate(record)
        assert record['record'] in schema['definitions'], record
