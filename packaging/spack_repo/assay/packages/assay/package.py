"""The Spack recipe, for Spack 1.0 or later and `spack dev-build` in assay's sources."""

from spack.package import conflicts, depends_on, license, requires, variant, version
from spack_repo.builtin.build_systems.autotools import AutotoolsPackage
from spack_repo.builtin.build_systems.cuda import CudaPackage


class Assay(AutotoolsPackage, CudaPackage):
    """Verified benchmarks for GPUs and CPUs: whether each device computes correctly, and how
    close it comes to its hardware's limit."""

    license("BSD-3-Clause")

    version("develop")

    variant("opencl", default=False, description="The OpenCL back end")
    variant("clblast", default=False, when="+opencl", description="gemm through OpenCL")
    variant("openmp", default=True, description="The back end for the host's cores")
    variant("hwloc", default=True, when="+openmp", description="Placing of OpenMP's threads")
    variant("openacc", default=False, description="The OpenACC back end")
    variant("openmp-target", default=False, description="The OpenMP target back end")
    variant("mpi", default=True, description="Runs across a cluster")
    variant("nccl", default=False, when="+cuda", description="The collective benchmark")
    variant("sqlite", default=True, description="An index of saved runs for assay history")

    depends_on("c", type="build")
    depends_on("cxx", type="build", when="+cuda")
    depends_on("autoconf", type="build")
    depends_on("automake", type="build")
    depends_on("libtool", type="build")
    depends_on("pkgconfig", type="build")

    depends_on("yajl@2:")
    depends_on("zlib-api")
    depends_on("cuda@12:", when="+cuda")
    depends_on("opencl", when="+opencl")
    depends_on("clblast", when="+clblast")
    depends_on("hwloc@2:", when="+hwloc")
    depends_on("mpi@3:", when="+mpi")
    depends_on("nccl", when="+nccl")
    depends_on("sqlite@3.24:", when="+sqlite")

    requires("platform=linux")
    conflicts("+openacc", when="%c=llvm", msg="Clang has no OpenACC")

    def configure_args(self):
        spec = self.spec

        def switch(option, name=None):
            is_on = spec.satisfies(f"+{name or option}")
            return f"--with-{option}" if is_on else f"--without-{option}"

        # Every part is named, or configure would take what it finds outside Spack.
        args = [switch(name) for name in ("opencl", "clblast", "openmp", "hwloc", "sqlite")]
        args += [switch(name) for name in ("openacc", "openmp-target", "mpi", "nccl", "cuda")]
        args += [switch(name, "cuda") for name in ("cublas", "cufft")]
        args += ["--without-vkfft", "--without-egl", "--without-png"]

        if spec.satisfies("+mpi"):
            args.append(f"MPICC={spec['mpi'].mpicc}")
        if spec.satisfies("+cuda"):
            args.append(f"CUDA_HOME={spec['cuda'].prefix}")
            # With none named, configure takes all that nvcc knows.
            archs = [arch for arch in spec.variants["cuda_arch"].value if arch != "none"]
            args.append(f"CUDA_ARCHS={','.join(archs)}")
        return args
