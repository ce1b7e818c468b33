/* What launch/compile compiles. It has its own file, so that no other kernel adds to the time. */

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void compile_salt(__global uint *words)
{
    words[0] = (uint)ASSAY_SALT;
    words[1] = (uint)(ASSAY_SALT >> 32);
}
