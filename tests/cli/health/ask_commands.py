"""ask_commands.py ASSAY RECORDS TEST [PATTERN]: runs one of the tests of rules.sh."""
import html
import itertools
import json
import os
import re
import shutil
import subprocess
import sys
import xml.etree.ElementTree as xml

from evidence import CASES, EVERY_COMMAND, Node
from fleet import DAY, Fleet, make_wrong, write

ASSAY, RECORDS, TEST = sys.argv[1:4]
PATTERN = sys.argv[4] if len(sys.argv) > 4 else ''
STATUS = {'fail': 1, 'error': 4, 'incomplete': 3, 'warn': 0}
WORD = {'fail': 'Failed', 'error': 'Error', 'incomplete': 'Incomplete', 'warn': 'Passed, with'}
FORMATS = ('table', 'markdown', 'html', 'csv', 'shoc', 'junit', 'prometheus', 'hosts', 'drain')
failures = []


def expect(condition, what):
    if not condition:
        failures.append(what)


def ask(command, paths, form, options=()):
    return subprocess.run([ASSAY, command, *paths, '--format', form, *options],
                          capture_output=True, text=True)


def alerts_of(answer):
    records = map(json.loads, answer.stdout.splitlines())
    return [record for record in records if record['record'] == 'alert']


def triples(alerts):
    return {(alert['code'], alert['severity'], alert.get('host', '')) for alert in alerts}


def new_fleet(seed):
    shutil.rmtree('fleet', ignore_errors=True)
    os.mkdir('fleet')
    os.chdir('fleet')
    os.environ['XDG_STATE_HOME'] = os.path.abspath('state')
    fleet = Fleet(RECORDS, seed)
    with open('hosts', 'w') as file:
        file.write('\n'.join(fleet.hosts))
    return fleet


def check_format(form, answer, alerts, severity, where):
    """The format must tell what the records do."""
    failed = {host for _, level, host in alerts if level == 'fail'}
    if form == 'hosts':
        expect(set(answer.stdout.split()) == failed, f'{where} lists {answer.stdout.split()}')
    elif form == 'drain':
        reasons = dict(line.split('\t') for line in answer.stdout.splitlines())
        # A rule that lacks a label would show its code.
        expect(set(reasons) == failed and
               all(re.fullmatch(r'assay: \S.{2,72}', text) for text in reasons.values()) and
               not any(code in answer.stdout for code, _, _ in alerts if '-' in code),
               f'{where} has {answer.stdout}')
    elif form == 'prometheus':
        labels = [dict(re.findall(r'(\w+)="([^"]*)"', line))
                  for line in answer.stdout.splitlines() if line.startswith('assay_alert{')]
        expect(triples(labels) == alerts, f'{where} has {triples(labels)}')
    elif form == 'junit':
        tree = xml.fromstring(answer.stdout)
        expect((tree.find('.//failure') is not None) == bool(failed),
               f'{where} has the wrong failures')
        expect((tree.find('.//failure') is not None or tree.find('.//error') is not None) ==
               (severity != 'warn'), f'{where} has the wrong outcome')
        expect(all(code in answer.stdout and host in answer.stdout for code, _, host in alerts),
               f'{where} lacks an alert')
    else:
        text = answer.stdout + answer.stderr
        text = ' '.join(html.unescape(re.sub(r'<[^>]*>|[*\\]', '', text)).split())
        headline = WORD[severity] + (': ' + ', '.join(sorted(failed)) if failed else '')
        expect(headline in text, f'{where} lacks the headline "{headline}"')
        expect(severity == 'warn' or not re.search(r'\bPassed\b(?! means)', text),
               f'{where} says Passed')
        expect(all(code in text and host in text for code, _, host in alerts),
               f'{where} lacks an alert')


def check_case(case, seed):
    node = Node(new_fleet(seed))
    case.plant(node)
    node.fleet.write()
    for command in case.commands:
        where = f'{case.plant.__name__} (seed {seed}, {node.host}): {command}'
        answer = ask(command, ['earlier', 'latest'], 'jsonl', case.options)
        alerts = triples(alerts_of(answer))
        found = {(code, level) for code, level, host in alerts
                 if host == node.host or not case.names_host}
        others = {alert for alert in alerts if alert[0] not in case.also | {case.code} or
                  (case.names_host and alert[2] != node.host)}
        expect((case.code, case.severity) in found and not others,
               f'{where} gives {sorted(alerts)} {answer.stderr}')
        expect(answer.returncode == STATUS[case.severity], f'{where} exits {answer.returncode}')
        for form in FORMATS:
            answer = ask(command, ['earlier', 'latest'], form, case.options)
            expect(answer.returncode == STATUS[case.severity],
                   f'{where} as {form} exits {answer.returncode}')
            check_format(form, answer, alerts, case.severity, f'{where} as {form}')
    os.chdir('..')


def every_rule_has_a_case():
    listing = subprocess.run([ASSAY, 'list', 'alerts', '--format', 'jsonl'], check=True,
                             capture_output=True, text=True)
    rules = {json.loads(line)['code'] for line in listing.stdout.splitlines()}
    expect(rules == {case.code for case in CASES},
           f'rules and cases differ in {rules ^ {case.code for case in CASES}}')


def planted():
    chosen = [(seed, case) for seed, case in enumerate(CASES)
              if re.search(PATTERN, f'{case.severity} {case.code}')]
    expect(chosen, f'no case matches {PATTERN}')
    for seed, case in chosen:
        check_case(case, seed)


def healthy():
    for seed in range(3):
        node = Node(new_fleet(seed))
        node.add_links()
        node.add_states()
        node.add_burns()
        node.fleet.write()
        for command in EVERY_COMMAND:
            answer = ask(command, ['earlier', 'latest'], 'jsonl')
            expect(answer.returncode == 0 and answer.stdout and not alerts_of(answer),
                   f'seed {seed}: {command} exits {answer.returncode}: {alerts_of(answer)}')
        os.chdir('..')


def wrong_answer_stays():
    """A wrong run, a passing run and a passing burn, in each order of files and of clocks."""
    node = Node(new_fleet(0))
    fleet = node.fleet
    runs = [node.run, fleet.run(node.host, 0), fleet.run(node.host, 0, burn=True)]
    make_wrong(node.result())
    write('before.jsonl', fleet.earlier[node.host])
    clocks = [*itertools.permutations((-2 * DAY, -DAY, 7200)), (-DAY,) * 3]
    for offsets, order in itertools.product(clocks, itertools.permutations(range(3))):
        for run, offset in zip(runs, offsets):
            run.move_to(fleet.now + offset)
        shutil.rmtree('runs', ignore_errors=True)
        os.mkdir('runs')
        if fleet.random.random() < 0.5:
            write('runs/all.jsonl', [runs[index] for index in order])
        else:
            for place, index in enumerate(order):
                write(f'runs/{place}.jsonl', [runs[index]])
        for command in EVERY_COMMAND:
            answer = ask(command, ['before.jsonl', 'runs'], 'jsonl')
            expect(answer.returncode == 1 and
                   ('wrong-answer', 'fail', node.host) in triples(alerts_of(answer)),
                   f'clocks {offsets}, order {order}: {command} exits {answer.returncode}')


def waived():
    node = Node(new_fleet(0))
    make_wrong(node.result())
    node.fleet.write()
    day = node.result()['time'][:10]
    for device, until, status in ((node.device, day, 0), ('*', '2999-01-01', 0),
                                  (node.device, '2020-01-01', 1), ('node99', day, 1)):
        with open('waivers', 'w') as file:
            file.write(f'{device} wrong-answer {until} ticket 4711\n')
        for command, form in itertools.product(EVERY_COMMAND, ('jsonl', 'table', 'html')):
            answer = ask(command, ['earlier', 'latest'], form, ['--waive', 'waivers'])
            expect(answer.returncode == status and ('ticket 4711' in answer.stdout) == (not status),
                   f'{device} until {until}: {command} as {form} exits {answer.returncode}')


globals()[TEST]()
sys.exit('\n'.join(failures) or 0)
