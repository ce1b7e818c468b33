# An image of assay for nodes with NVIDIA's cards; doc/kubernetes.md says how to run it.
#     podman build -t assay .        or        docker build -f Containerfile -t assay .
# Both bases must be Debian or Ubuntu, of one release. The first has the CUDA Toolkit and NCCL's
# header, and the second cuBLAS, cuFFT and NCCL. The driver's libraries come from the node.
ARG BUILD_IMAGE=docker.io/nvidia/cuda:13.0.1-devel-ubuntu24.04
ARG RUN_IMAGE=docker.io/nvidia/cuda:13.0.1-runtime-ubuntu24.04

FROM $BUILD_IMAGE AS build
RUN apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
    autoconf automake g++ gcc libhwloc-dev libsqlite3-dev libtool libyajl-dev make pkgconf zlib1g-dev
COPY . /source
# Empty means every architecture. Naming yours, as 90, makes the build several times shorter.
ARG CUDA_ARCHS=
RUN /source/build-aux/bootstrap.sh && mkdir /build && cd /build && \
    /source/configure --with-cuda --with-cublas --with-cufft --with-nccl --with-openmp \
        --with-hwloc --with-sqlite --without-openacc --without-openmp-target CFLAGS=-O2 && \
    make -j "$(nproc)" && make install-strip DESTDIR=/stage

FROM $RUN_IMAGE
RUN apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
    libgomp1 libhwloc15 libsqlite3-0 libyajl2 zlib1g && rm -rf /var/lib/apt/lists/*
COPY --from=build /stage/usr/local/bin/ /usr/local/bin/
COPY --from=build /stage/usr/local/lib/ /usr/local/lib/
COPY --from=build /stage/usr/local/share/assay/ /usr/local/share/assay/
COPY --from=build /stage/usr/local/share/doc/ /usr/local/share/doc/
# "utility" brings NVML. Saved runs go to /var/lib/assay, which a pod should take from its node.
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility XDG_STATE_HOME=/var/lib
ENTRYPOINT ["assay"]
CMD ["check"]
