/*
 * What tools/assay-driver is to run: a line for each of SHOC's programs, with bars between
 *   its name;
 *   its traits, each followed by a comma; again=FLAG asks for a second run, with that flag;
 *   the arguments of `assay run`, which are none where assay lacks the program;
 *   KEY:ROW:CASE for each key that is measured, where ROW is the name in the format shoc.
 */
#include "bench/catalog.h"
#include "cli/command.h"
#include "common/shoc_names.h"

static bool is_shocs(const assay_bench *bench, const assay_case *bcase)
{
    for (const assay_shoc_program *program = assay_shoc_programs; program->name; program++) {
        if (!program->by_name && !program->opencl_only &&
            assay_shoc_has_case(program, bench->name, bcase->name))
            return true;
    }
    return false;
}

/* Without a program: the standard cases that none of them runs. */
static void print_cases(const assay_shoc_program *program)
{
    for (const assay_bench *const *bench = assay_benchmarks; *bench; bench++) {
        for (const assay_case *bcase = (*bench)->cases; bcase->name; bcase++) {
            if (program ? assay_shoc_has_case(program, (*bench)->name, bcase->name)
                        : bcase->headline && !bcase->all_cards && !is_shocs(*bench, bcase))
                printf("%s/%s ", (*bench)->name, bcase->name);
        }
    }
}

static void print_program(const assay_shoc_program *program)
{
    printf("%s|%s%s%s%s", program->name, program->sizeless ? "sizeless," : "",
           program->opencl_only ? "opencl," : "", program->cooperative ? "cooperative," : "",
           program->by_name ? "named," : "");
    if (program->again)
        printf("again=%s,", program->again);
    putchar('|');
    print_cases(program);
    if (program->option)
        printf("--%s", program->option);
    putchar('|');
    ASSAY_SHOC_ROWS (row, program) {
        const assay_shoc_row *base = assay_shoc_base(program, row);

        if (row->key && base->ours)
            printf("%s:%s%s:%s ", row->key, base->name, base == row ? "" : "_PCIe", base->ours);
    }
    putchar('\n');
}

void assay_print_driver_plan(void)
{
    for (const assay_shoc_program *program = assay_shoc_programs; program->name; program++)
        print_program(program);
    fputs("Others||", stdout);
    print_cases(NULL);
    puts("|");
}
