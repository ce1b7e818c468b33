"""For each rule of the judge, its evidence, and how to plant that on one node of a fleet."""
import copy
import os
import types

from fleet import DAY, fail, make_wrong, scale

EVERY_COMMAND = ('show', 'screen', 'compare', 'history')
CASES = []


def case(code, severity, commands=EVERY_COMMAND, options=(), names_host=True, also=()):
    """`also` lists the codes that the same evidence may raise too, on the same host."""
    def register(plant):
        CASES.append(types.SimpleNamespace(code=code, severity=severity, commands=commands,
                                           options=list(options), names_host=names_host,
                                           also=set(also), plant=plant))
        return plant
    return register


class Node:
    """The node that gets the evidence, with its latest run and one of its cards."""

    def __init__(self, fleet):
        self.fleet = fleet
        self.host = fleet.random.choice(fleet.hosts)
        self.card = fleet.random.randrange(fleet.cards)
        self.device = fleet.device(self.host, self.card)
        self.run = fleet.latest[self.host][0]

    def result(self, name='vecadd/fp32'):
        return self.run.result(self.device, name)

    def record(self, kind):
        return self.run.one(kind, self.device)

    def problem(self, code, text, status):
        self.run.one('end').update(exit=status, problems=[text],
                                   problem_details=[{'code': code, 'text': text}])

    def grow(self, counter, growth):
        self.record('health')['counts'][counter] = growth
        self.record('health')['growth'][counter] = growth

    def add_burns(self):
        for host in self.fleet.hosts:
            self.fleet.latest[host].append(self.fleet.run(host, days_ago=1, burn=True))
        return self.fleet.latest[self.host][-1]

    def add_states(self):
        """Gives each host's latest run a reading at its start and its end, and returns this host's."""
        for host in self.fleet.hosts:
            run = self.fleet.latest[host][0]
            for time in (run.one('run')['started'], run.one('end')['ended']):
                run.insert(-1, {
                    'record': 'node', 'run': run[0]['run'], 'time': time, 'host': host,
                    'all_gpus': True, 'gpudirect': {'peermem': True},
                    'gpus': [{'presence': 'present', 'nvlinks': {'count': 18, 'up': 18},
                              **{key: device[key] for key in ('index', 'pci', 'uuid', 'name')}}
                             for device in run.all('device')],
                    'ports': [{'adapter': f'mlx5_{number}', 'port': 1, 'layer': 'infiniband',
                               'state': 'active', 'gbit_per_s': 400, 'errors': 0, 'link_downs': 0}
                              for number in range(self.fleet.cards)]})
        return self.run.all('node')

    def final_state(self):
        return self.add_states()[-1]

    def add_links(self):
        """Gives every pair of cards in each host a copy, and returns those of this card."""
        own = []
        for host in self.fleet.hosts:
            run = self.fleet.latest[host][0]
            devices = [device['device'] for device in run.all('device')]
            for place, device in enumerate(devices):
                for peer in devices[place + 1:]:
                    link = copy.deepcopy(run.result(device, 'bus/h2d'))
                    del link['limit'], link['floor']
                    link.update(benchmark='peer', case='copy', peer=peer, directions=1,
                                verdict='unknown')
                    run.insert(-1, link)
                    if self.device in (device, peer):
                        own.append(link)
        return own

    def add_rails(self):
        """Adds a rail test in which each host meets the next. Returns this host's links, each with
        its own end."""
        hosts = self.fleet.hosts
        parts = [self.fleet.run(host, days_ago=1) for host in hosts]
        job = parts[0]
        model = copy.deepcopy(job.result(self.fleet.device(hosts[0], 0), 'bus/h2d'))
        for key in ('limit', 'floor', 'verdict', 'expected', 'floor_measured'):
            model.pop(key, None)
        scale(model, 45 / model['median'])
        records = [device for part in parts for device in part.all('device')]
        own = []
        for rank, host in enumerate(hosts):
            far = (rank + 1) % len(hosts)
            ends = [{'rail': 0, 'transport': 'IB', 'adapter': 'mlx5_0:1'} for _ in range(2)]
            link = dict(copy.deepcopy(model), benchmark='rail', case='exchange', directions=1,
                        params={'length': 1 << 27}, rank=rank, peer_rank=far, ends=ends,
                        device=self.fleet.device(host, self.card),
                        peer=self.fleet.device(hosts[far], self.card))
            records += [link, {'record': 'node', 'host': host, 'time': model['time'], 'ports': [
                {'adapter': 'mlx5_0', 'port': 1, 'layer': 'infiniband', 'state': 'active',
                 'gbit_per_s': 400}]}]
            if self.host in (host, hosts[far]):
                own.append((link, ends[host != self.host]))
        job.one('run').update(ranks=len(hosts), nodes=len(hosts))
        job[1:-1] = [dict(record, run=model['run']) if record['record'] != 'result' else record
                     for record in records]
        self.fleet.latest[hosts[0]].append(job)
        self.job = job
        return own


SLOWER = ('outlier', 'regression', 'slowdown')


@case('wrong-answer', 'fail')
def wrong_bits(node):
    make_wrong(node.result())


@case('wrong-answer', 'fail')
def wrong_round_of_a_burn(node):
    fail(node.add_burns().all('round', node.device)[2], 'wrong', '1 value wrong', wrong=1)


@case('wrong-answer', 'fail')
def digest_that_changes(node):
    rounds = node.add_burns().all('round', node.device)
    rounds[0]['digest'], rounds[2]['digest'] = '1f', '2f'


@case('common-wrong-answer', 'error', names_host=False)
def the_same_wrong_bits_everywhere(node):
    for (run,) in node.fleet.latest.values():
        for device in run.all('device'):
            make_wrong(run.result(device['device'], 'md/fp32'))


@case('wrong-message', 'fail')
def wrong_copies(node):
    for link in node.add_links():
        make_wrong(link)


@case('wrong-message', 'fail')
def wrong_rail(node):
    for link, _ in node.add_rails():
        make_wrong(link)


@case('rail-broken', 'fail')
def rail_that_stalls(node):
    for link, _ in node.add_rails():
        fail(link, 'error', 'NCCL did not finish', blame='driver')


@case('rail-slow', 'fail')
def slow_rail(node):
    for link, _ in node.add_rails():
        scale(link, 0.6)


@case('rail-sockets', 'fail')
def rail_on_sockets(node):
    for _, end in node.add_rails():
        end.update(transport='Socket', adapter='eth0')


@case('rail-unpinned', 'incomplete', names_host=False)
def one_wrong_link_between_good_ends(node):
    make_wrong(node.add_rails()[0][0])


@case('rail-under-rate', 'warn', names_host=False)
def all_rails_slow(node):
    node.add_rails()
    for link in node.job.all('result'):
        scale(link, 0.3)


@case('rail-untested', 'warn')
def idle_adapter(node):
    for _, end in node.add_rails():
        end['offered'] = 'mlx5_0:1+mlx5_1:1'


@case('device-error', 'fail')
def crash(node):
    fail(node.result(), 'error', 'CUDA_ERROR_ECC_UNCORRECTABLE', blame='device')


@case('device-error', 'fail')
def hang(node):
    fail(node.result(), 'timeout', 'no answer in 60 s', blame='device')


@case('transient-error', 'warn')
def crash_that_did_not_recur(node):
    node.problem('transient-error', 'vecadd/fp32 crashed once', 0)


@case('job-failed', 'incomplete', names_host=False)
def job_with_no_culprit(node):
    node.run.one('run').update(ranks=2, nodes=2)
    node.problem('driver-error', 'a rank stopped answering', 1)


@case('device-busy', 'incomplete', also=['not-judged'])
def memory_in_use(node):
    fail(node.result(), 'error', 'process 4242 holds the memory', blame='other-user')


@case('deadline', 'incomplete', also=['not-judged'])
def out_of_time(node):
    fail(node.result(), 'timeout', 'the deadline came', blame='deadline')


@case('assay-error', 'error', also=['not-judged'])
def resource_limit(node):
    fail(node.result(), 'error', 'ulimit -v leaves too little memory', blame='assay')


@case('uncorrected-ecc', 'fail')
def count_at_the_start(node):
    node.record('health')['counts']['uncorrected_ecc'] = 5


@case('uncorrected-ecc', 'fail')
def xid_48(node):
    node.record('health').update(faults=['Xid 48'], xids=[48])


@case('uncorrected-ecc', 'warn')
def xid_48_and_then_a_clean_run(node):
    xid_48(node)
    node.fleet.latest[node.host].append(node.fleet.run(node.host, days_ago=1))


@case('xid-fatal', 'fail')
def xid_79(node):
    node.record('health').update(faults=['Xid 79'], xids=[79])


@case('xid-benign', 'warn')
def xid_93(node):
    node.record('health').update(xids=[93])


@case('remap-failed', 'fail')
def row_not_remapped(node):
    node.record('health').update(faults=['a row was not remapped'], conditions=['remap-failed'])


@case('needs-reset', 'fail')
def row_to_be_remapped(node):
    node.record('health').update(faults=['a row waits'], conditions=['remap-pending'])


@case('corrected-ecc', 'warn')
def corrected_errors(node):
    node.grow('corrected_ecc', 50000)


@case('pcie-replays', 'warn')
def few_replays(node):
    node.grow('pcie_replays', 3)


@case('pcie-replays', 'fail')
def many_replays(node):
    node.grow('pcie_replays', 90000)


def plug_in(node, card_generation):
    node.record('device')['pcie_path'] = [{
        'device': node.record('device')['pci'],
        'device_max': {'generation': card_generation, 'width': 16},
        'port': '0000:00:01.0', 'port_max': {'generation': 5, 'width': 16}}]


@case('pcie-degraded', 'fail', also=('slow-unconfirmed', *SLOWER))
def link_lost_lanes(node):
    plug_in(node, 5)
    node.result('bus/h2d')['pcie_speeds'] = [{'generation': 5, 'width': 8}]
    scale(node.result('bus/h2d'), 0.5)


@case('pcie-limited', 'warn')
def card_faster_than_slot(node):
    plug_in(node, 6)


@case('nvlink-errors', 'fail')
def many_nvlink_errors(node):
    node.grow('nvlink_errors', 450000)


@case('nvlink-down', 'fail')
def one_link_fewer_on_every_card(node):
    for state in node.add_states():
        for gpu in state['gpus']:
            gpu['nvlinks']['up'] = 17


@case('fabric-fault', 'fail', commands=['show'])
def fabric_not_joined(node):
    node.final_state()['gpus'][node.card]['fabric'] = 'failed'


@case('fabric-fault', 'warn', commands=['show'])
def works_without_its_fabric(node):
    node.final_state()['gpus'][node.card]['fabric'] = 'not-started'


@case('sxid', 'fail', commands=['show'])
def fatal_error_of_a_switch(node):
    node.final_state()['events'] = [{'kind': 'sxid', 'pci': '0000:c3:00.0', 'code': 24007}]


@case('sram-threshold', 'fail', commands=['show'])
def too_many_errors_in_sram(node):
    node.final_state()['gpus'][node.card]['flags'] = ['sram-threshold']


@case('inforom-corrupt', 'fail', commands=['show'])
def corrupt_inforom(node):
    node.final_state()['gpus'][node.card]['flags'] = ['inforom-corrupt']


@case('pcie-errors', 'fail', commands=['show'])
def fatal_pcie_error(node):
    node.final_state()['aer'] = [{'pci': '0000:17:00.0', 'serves': '0000:18:00.0', 'fatal': 1}]


@case('ib-port-down', 'fail', commands=['screen'])
def one_adapter_fewer(node):
    for state in node.add_states():
        state['ports'].pop()


@case('ib-port-slow', 'fail', commands=['screen'])
def all_ports_at_half_rate(node):
    for state in node.add_states():
        for port in state['ports']:
            port['gbit_per_s'] = 200


@case('ib-errors', 'warn', commands=['show'])
def symbol_errors(node):
    node.final_state()['ports'][1]['errors'] = 3


@case('ib-flaps', 'fail', commands=['show'])
def flap_during_the_run(node):
    node.final_state()['ports'][1]['link_downs'] = 1


@case('gpudirect', 'warn', commands=['show'])
def no_way_to_the_memory(node):
    del node.final_state()['gpudirect']


@case('host-memory', 'fail', commands=['show'])
def uncorrected_error_of_the_host(node):
    node.final_state()['memory_uncorrected'] = 1


@case('machine-check', 'warn', commands=['show'])
def machine_check(node):
    state = node.final_state()
    state['events'] = [{'kind': 'machine-check', 'count': 1, 'time': state['time']}]


@case('unmonitored', 'warn')
def nvml_fails(node):
    node.run.drop(lambda record: record['record'] == 'health')
    node.problem('unmonitored', 'NVML did not start', 0)


@case('power-brake', 'fail')
def brake_in_one_round(node):
    node.add_burns().all('round', node.device)[0]['sensors'].update(held_by=['power-brake'])


@case('hardware-slowdown', 'fail')
def hardware_slowdown(node):
    node.result()['sensors'].update(held_by=['hardware'])


@case('thermal-throttle', 'fail')
def heat(node):
    node.result()['sensors'].update(held_by=['heat'], temperature_c=91)


@case('slow', 'fail', also=SLOWER)
def slow_twice(node):
    scale(node.result(), 0.5)
    node.result()['confirmed'] = True


@case('slow', 'fail', also=SLOWER)
def slow_rounds_before_the_last(node):
    for burn_round in node.add_burns().all('round', node.device)[:4]:
        scale(burn_round, 0.5)


# Within a fleet the card's peers would confirm it, so it is just under a threshold that they pass.
def barely_slow(node):
    result = node.result()
    floor = result['median'] * 1.001
    result.update(limit=floor / 0.8, floor=floor, verdict='slow')
    return result


@case('slow-unconfirmed', 'warn')
def slow_once(node):
    barely_slow(node)


@case('slow-unconfirmed', 'warn', commands=['show'])
def slow_once_on_a_slow_host(node):
    barely_slow(node)
    scale(node.result('bus/h2d'), 0.5)


@case('slow-unconfirmed', 'fail', options=['--strict'])
def slow_once_under_strict(node):
    barely_slow(node)


@case('slow-shared', 'warn', also=SLOWER)
def slow_beside_another_job(node):
    scale(node.result(), 0.5)
    node.result().update(cause='another process uses the card', cause_kind='shared')
    node.result()['sensors']['other_processes'] = 1


@case('burn-coverage', 'incomplete', also=['not-judged'])
def burn_of_a_sliver(node):
    burn = node.add_burns()
    burn.one('run')['selection'] = {'devices': 'all', 'backends': 'all', 'memory': 'all'}
    for record in burn:
        if record.get('device') == node.device:
            for holder in (record.get('params', {}), record if record['record'] == 'burn' else {}):
                if 'bytes' in holder:
                    holder['bytes'] = 200 << 20


def differs(code, severity, **keys):
    def plant(node):
        node.record('device').update(keys)
    plant.__name__ = '_'.join(keys)
    case(code, severity)(plant)


differs('fewer-sms', 'fail', units=130)
differs('less-memory', 'fail', memory_bytes=68 << 30)
differs('ecc-off', 'fail', ecc='off')
differs('narrow-link', 'fail', link='PCIe 5.0 x8')
differs('driver-differs', 'warn', driver='575.57.08')
differs('vbios-differs', 'warn', firmware='96.00.74.00.01')
differs('power-limit-differs', 'warn', power_limit_w=600.0)
differs('config-differs', 'warn', clock_mhz=1755)


@case('device-missing', 'fail')
def card_lost(node):
    node.run.drop(lambda record: record.get('device') == node.device)


@case('device-missing', 'fail')
def card_never_there(node):
    for run in (node.run, node.fleet.earlier[node.host][0]):
        run.drop(lambda record: record.get('device') == node.device)


@case('driver-error', 'fail')
def driver_hangs(node):
    node.problem('driver-error', 'the driver did not answer', 1)


@case('host-died', 'fail', also=['not-judged'])
def records_stop(node):
    del node.run[len(node.run) // 2:]


@case('interrupted', 'incomplete')
def sigterm(node):
    end = node.run.pop()
    node.run.append({'record': 'interrupt', 'run': end['run'], 'time': end['ended'], 'signal': 15})


@case('stage-missing', 'incomplete')
def acceptance_test_without_its_burn(node):
    node.run.one('run')['stage'] = {'accept': 'a1', 'name': 'run', 'number': 2, 'count': 5}


@case('nothing-measured', 'incomplete', also=['not-judged'], names_host=False)
def all_unsupported(node):
    for runs in (*node.fleet.earlier.values(), *node.fleet.latest.values()):
        for result in runs[0].all('result'):
            fail(result, 'unsupported', 'not in this build')


@case('nothing-measured', 'incomplete', also=['not-judged'])
def all_unsupported_on_one_host(node):
    for run in (node.run, node.fleet.earlier[node.host][0]):
        for result in run.all('result'):
            fail(result, 'unsupported', 'not in this build')


@case('unreadable-file', 'incomplete', names_host=False)
def file_cut_short(node):
    os.makedirs('latest')
    with open('latest/other.jsonl.gz', 'wb') as file:
        file.write(b'\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03\xab')


@case('evidence-lost', 'incomplete')
def exit_1_without_a_cause(node):
    node.run.one('end')['exit'] = 1


@case('altered-record', 'warn')
def median_doubled(node):
    node.result()['median'] *= 2


@case('clock-skew', 'warn')
def run_in_the_future(node):
    node.run.move_to(node.fleet.now + 7200)


@case('old-finding', 'fail', commands=['show'])
def findings_of_release_1(node):
    head = dict(node.run.one('run'), run='a' * 16, analysis='screen')
    node.fleet.latest[node.host].append([
        head,
        {'record': 'summary', 'run': head['run'], 'verdict': 'fail'},
        {'record': 'notice', 'run': head['run'], 'kind': 'absent', 'host': node.host, 'fault': True,
         'text': 'it never reported'},
        dict(node.run.one('end'), run=head['run'], exit=1)])


@case('no-peer-access', 'fail')
def card_that_reaches_no_peer(node):
    for link in node.add_links():
        link.update(route='nvswitch', peer_access='none')


def add_collectives(node):
    """Gives each host an all-reduce over NVSwitches, and returns this host's."""
    for host in node.fleet.hosts:
        run = node.fleet.latest[host][0]
        result = copy.deepcopy(run.result(node.fleet.device(host, 0), 'bus/h2d'))
        del result['seconds']
        result.update(benchmark='collective', case='allreduce', route='nvswitch', limit=478.1,
                      params={'length': 1 << 30, 'ranks': 8}, timer='host')
        scale(result, 460 / result['median'])
        run.insert(-1, result)
    return node.run[-2]


@case('slow', 'fail', also=['slow-link'])
def slow_collective(node):
    result = add_collectives(node)
    scale(result, 0.5)
    result['confirmed'] = True


@case('collective-untested', 'incomplete')
def collective_without_nccl(node):
    fail(add_collectives(node), 'unsupported', 'NCCL: libnccl.so.2 is not installed')
    node.run.one('run')['selection'] = {'devices': 'all', 'benchmarks': ['collective']}


@case('outlier', 'fail', commands=['screen'])
def slower_than_its_peers(node):
    scale(node.result('md/fp32'), 0.7)


@case('slow-link', 'fail', commands=['screen'])
def slow_copies(node):
    for link in node.add_links():
        scale(link, 0.3)


@case('slow-link', 'fail', commands=['screen'])
def one_slow_copy(node):
    scale(node.add_links()[0], 0.1)


@case('requirement-unmet', 'fail', commands=['screen'], options=['--require', 'contract'])
def under_the_contract(node):
    scale(node.result(), 0.985)
    with open('contract', 'w') as file:
        file.write('vecadd/fp32 >= 3030 GB/s\n')


@case('host-missing', 'fail', commands=['screen'], options=['--expect-hosts', 'hosts'])
def never_reported(node):
    del node.fleet.earlier[node.host], node.fleet.latest[node.host]


@case('host-missing', 'fail', commands=['compare'])
def only_in_the_earlier_fleet(node):
    del node.fleet.latest[node.host]


@case('stale-run', 'incomplete', commands=['screen'], options=['--expect-hosts', 'hosts'])
def old_file(node):
    del node.fleet.earlier[node.host]
    node.run.move_to(node.fleet.now - 200 * DAY)


@case('not-judged', 'incomplete', commands=['compare'])
def result_lost(node):
    node.run.remove(node.result('md/fp32'))


@case('not-judged', 'incomplete', commands=['screen'])
def result_never_there(node):
    for run in (node.run, node.fleet.earlier[node.host][0]):
        run.remove(run.result(node.device, 'md/fp32'))


@case('regression', 'fail', commands=['compare'])
def slower_than_before(node):
    scale(node.result('md/fp32'), 0.7)


@case('slowdown', 'warn', commands=['history'])
def slower_for_a_week(node):
    runs = [node.fleet.run(node.host, days_ago=day) for day in range(20, 3, -1)]
    node.fleet.earlier[node.host][:0] = runs
    for run in node.fleet.earlier[node.host][-7:] + [node.run]:
        scale(run.result(node.device, 'md/fp32'), 0.8)
