"""A seeded fleet of healthy nodes, made from the records of a real H100."""
import copy
import json
import os
import random
import time

DAY = 86400
CASES = {'vecadd/fp32', 'bus/h2d', 'flops/fp32', 'md/fp32'}


def stamp(seconds):
    return time.strftime('%Y-%m-%dT%H:%M:%SZ', time.gmtime(seconds))


def name_of(result):
    return f"{result['benchmark']}/{result['case']}"


def scale(result, factor):
    """Changes a rate, and the samples that it follows from."""
    for key in ('median', 'low', 'high'):
        if key in result:
            result[key] *= factor
    if 'seconds' in result:
        result['seconds'] = [seconds / factor for seconds in result['seconds']]
    if result['median'] < result.get('floor', 0):
        result['verdict'] = 'slow'


def fail(result, status, reason, **keys):
    for key in ('median', 'low', 'high', 'seconds', 'verdict', 'floor', 'check'):
        result.pop(key, None)
    result.update(status=status, reason=reason, **keys)


def make_wrong(result, index=7):
    fail(result, 'wrong', f'1 of 1000 values wrong: c[{index}] is 3, not 2',
         check={'error': 1.0, 'tolerance': 0.0, 'checked': 1000, 'wrong': 1, 'first_wrong': index})


class Run(list):
    """The records of one run."""

    def all(self, kind, device=None):
        return [record for record in self if record['record'] == kind and
                (device is None or record['device'] == device)]

    def one(self, kind, device=None):
        return self.all(kind, device)[0]

    def result(self, device, name):
        return next(result for result in self.all('result', device) if name_of(result) == name)

    def drop(self, unwanted):
        self[:] = [record for record in self if not unwanted(record)]

    def move_to(self, seconds):
        for record in self:
            for key in {'started', 'time', 'ended'} & record.keys():
                record[key] = stamp(seconds + (0 if key == 'started' else 9))


class Fleet:
    """Each host has an `earlier` run and a `latest` one, a day apart."""

    def __init__(self, source, seed, hosts=6, cards=4):
        self.random = random.Random(seed)
        self.real = {}
        with open(source) as lines:
            for record in map(json.loads, lines):
                self.real.setdefault(record['run'], Run()).append(record)
        self.now = time.time()
        self.hosts = [f'node{number + 1:02}' for number in range(hosts)]
        self.cards = cards
        self.earlier = {host: [self.run(host, days_ago=3)] for host in self.hosts}
        self.latest = {host: [self.run(host, days_ago=2)] for host in self.hosts}

    def device(self, host, card):
        return f'{host}/cuda:GPU-5f1c02ab-0000-0000-{int(host[4:]):04x}-{card:012x}'

    def run(self, host, days_ago, burn=False):
        real = next(run for run in self.real.values() if bool(run.all('burn')) == burn)
        run = Run([dict(real.one('run'), host=host)])
        for card in range(self.cards):
            device = self.device(host, card)
            for record in copy.deepcopy(real[1:-1]):
                record['device'] = device
                if record['record'] == 'device':
                    record.update(host=host, index=card, uuid=device.split(':')[1],
                                  pci=f'0000:{0x18 + card:02x}:00.0',
                                  serial=f'16500000{host[4:]}{card:03}')
                elif record['record'] == 'result' and not burn and name_of(record) not in CASES:
                    continue
                elif 'median' in record:
                    scale(record, self.random.gauss(1, 0.001))
                run.append(record)
        run.sort(key=lambda record: ('run', 'device').count(record['record']), reverse=True)
        run.append(dict(real.one('end')))
        identity = f'{self.random.getrandbits(64):016x}'
        for record in run:
            record['run'] = identity
        run.move_to(self.now - days_ago * DAY)
        return run

    def write(self):
        """Makes the directories earlier and latest, with a file for each host."""
        for directory, hosts in (('earlier', self.earlier), ('latest', self.latest)):
            os.makedirs(directory, exist_ok=True)
            for host, runs in hosts.items():
                write(f'{directory}/{host}.jsonl', runs)


def write(path, runs):
    with open(path, 'w') as file:
        file.writelines(json.dumps(record) + '\n' for run in runs for record in run)
