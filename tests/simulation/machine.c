/* Loaded ahead of the C library into every process of the simulation, PostgreSQL too, to make the machine misbehave.
 * The director steers it through a shared file: see machine.py. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

static struct {
    _Atomic int64_t clock_offset; /* seconds */
    _Atomic int64_t disk_limited, room, refusals;
    _Atomic int64_t fuses[16];    /* for each role, the steps left before it is killed; 0 or less when unlit */
} *controls;
static const char *disk;
static int role = -1; /* the director, the checker and PostgreSQL have no fuse, and keep true time */

#define REAL(name) ({ static __typeof__(name) *real; real ? real : (real = dlsym(RTLD_NEXT, #name)); })
/* A step comes before the call and another after it, so that death can fall on either side. */
#define BETWEEN_STEPS(call) ({ step(); __auto_type result = (call); step(); result; })

__attribute__((constructor)) static void attach(void) {
    int file = open(getenv("SIMULATION_CONTROLS"), O_RDWR);
    controls = mmap(NULL, sizeof *controls, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (controls == MAP_FAILED) abort();
    close(file);
    disk = strdup(getenv("SIMULATION_DISK"));
}

void take_role(int number) {
    role = number;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static void step(void) {
    if (role >= 0 && controls->fuses[role] > 0 && --controls->fuses[role] == 0) kill(getpid(), SIGKILL);
}

static int on_disk(int file) {
    char link[32], path[512];
    int before = errno;
    if (!disk) return 0;
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    ssize_t length = readlink(link, path, sizeof path);
    errno = before;
    return length >= (ssize_t)strlen(disk) && !memcmp(path, disk, strlen(disk));
}

/* How much of a write fits. As on a real disk, overwriting takes no room, and the last write to fit is cut short. */
static ssize_t fitting(int file, off64_t offset, size_t size) {
    struct stat status;
    if (!controls->disk_limited || fstat(file, &status) || !S_ISREG(status.st_mode)) return size;
    if (offset < 0) offset = fcntl(file, F_GETFL) & O_APPEND ? status.st_size : lseek(file, 0, SEEK_CUR);
    int64_t growth = offset + (int64_t)size - status.st_size, room = controls->room;
    if (growth > (int64_t)size) growth = size;
    if (growth <= 0) return size;
    controls->room = growth < room ? room - growth : 0;
    if (growth <= room) return size;
    controls->refusals++;
    if (size - growth + room > 0) return size - growth + room;
    errno = ENOSPC;
    return -1;
}

ssize_t write(int file, const void *data, size_t size) {
    if (!on_disk(file)) return REAL(write)(file, data, size);
    ssize_t fits = fitting(file, -1, size);
    return fits < 0 ? -1 : BETWEEN_STEPS(REAL(write)(file, data, fits));
}

ssize_t pwrite64(int file, const void *data, size_t size, off64_t offset) {
    if (!on_disk(file)) return REAL(pwrite64)(file, data, size, offset);
    ssize_t fits = fitting(file, offset, size);
    return fits < 0 ? -1 : BETWEEN_STEPS(REAL(pwrite64)(file, data, fits, offset));
}

ssize_t pwrite(int file, const void *data, size_t size, off_t offset) { return pwrite64(file, data, size, offset); }

/* The machine never loses power, so a sync has nothing to do but be a place to die. */
int fsync(int file) { return BETWEEN_STEPS(0); }
int fdatasync(int file) { return BETWEEN_STEPS(0); }

int ftruncate64(int file, off64_t size) { return BETWEEN_STEPS(REAL(ftruncate64)(file, size)); }
int unlink(const char *path) { return BETWEEN_STEPS(REAL(unlink)(path)); }
int link(const char *from, const char *to) { return BETWEEN_STEPS(REAL(link)(from, to)); }
int rename(const char *from, const char *to) { return BETWEEN_STEPS(REAL(rename)(from, to)); }
ssize_t send(int to, const void *data, size_t size, int flags) { return BETWEEN_STEPS(REAL(send)(to, data, size, flags)); }

int clock_gettime(clockid_t clock, struct timespec *now) {
    int result = REAL(clock_gettime)(clock, now);
    if (role >= 0 && clock == CLOCK_REALTIME) now->tv_sec += controls->clock_offset;
    return result;
}

int gettimeofday(struct timeval *restrict now, void *restrict zone) {
    int result = REAL(gettimeofday)(now, zone);
    if (role >= 0) now->tv_sec += controls->clock_offset;
    return result;
}
