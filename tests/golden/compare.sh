#!/bin/sh
# `compare` reaches each verdict, pairs devices, and tells a lost card from one that was not chosen.
# shellcheck source=tests/golden/lib.sh
. "${top_srcdir:?}/tests/golden/lib.sh"
derive before after one_card faster_card only_cpu inventory_before inventory_after big_job big_job_again retried

golden compare-verdicts
pin_analysis compare before.jsonl after.jsonl
pin compare before.jsonl after.jsonl --threshold 15% --noise 1%

golden compare-h100
id=$(sed -n '1s/.*"run":"\([0-9a-f]*\)".*/\1/p' h100-ten-runs.jsonl)
grep "$id" h100-ten-runs.jsonl >first.jsonl
pin_analysis compare first.jsonl h100-ten-runs.jsonl
pin compare h100.jsonl h100-ten-runs.jsonl

golden compare-pairing
pin_formats 'table markdown jsonl' compare one_card.jsonl faster_card.jsonl
pin compare one_card.jsonl one_card.jsonl
pin compare one_card.jsonl only_cpu.jsonl
pin compare one_card.jsonl retried.jsonl
pin compare only_cpu.jsonl one_card.jsonl
pin compare format1/run.jsonl format1/sweep.jsonl
pin compare format1/burn.jsonl format1/burn-faults.jsonl
pin compare format1/slow.jsonl format1/report.html
pin_formats 'table hosts' compare inventory_before.jsonl inventory_after.jsonl

golden compare-jobs
pin_formats 'table csv hosts' compare format1/job.jsonl format1/links.jsonl
pin compare format1/links.jsonl format1/job.jsonl
pin compare format1/shared.jsonl format1/shared.jsonl -v
pin_formats '-q hosts' compare big_job.jsonl big_job_again.jsonl
pin_formats '-q hosts' compare one_card.jsonl big_job.jsonl

golden compare-irregular
for file in unknown wrong-types doctored hostile; do
    pin_formats 'table jsonl' compare one_card.jsonl irregular/$file.jsonl
done
pin compare one_card.jsonl
pin compare - -
pin compare one_card.jsonl format1/compare.jsonl
pin compare one_card.jsonl one_card.jsonl --threshold 0.02
finish
