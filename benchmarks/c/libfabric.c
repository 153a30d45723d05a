/* C libfabric in a tight loop: tagged messages between two RDM endpoints, every completion read. */
#include "pair.h"
#include <rdma/fabric.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_tagged.h>

#define MUST(call)                                              \
  do {                                                          \
    long code = (call);                                         \
    if (code < 0) {                                             \
      fprintf(stderr, "%s: %s\n", #call, fi_strerror(-code));   \
      exit(1);                                                  \
    }                                                           \
  } while (0)

static struct fid_ep *ep;
static struct fid_cq *cq;
static fi_addr_t peer;
static size_t inject_size;
static long outstanding;

static void progress(void) {
  struct fi_cq_tagged_entry entries[WINDOW];
  ssize_t n = fi_cq_read(cq, entries, WINDOW);
  if (n == -FI_EAGAIN) return;
  MUST(n);
  outstanding -= n;
}

static void drain(void) { while (outstanding) progress(); }

static void post_send(char *bytes, size_t size) {
  int inject = size <= inject_size;
  ssize_t result;
  while ((result = inject ? fi_tinject(ep, bytes, size, peer, TAG)
                          : fi_tsend(ep, bytes, size, NULL, peer, TAG, NULL)) == -FI_EAGAIN)
    progress();
  MUST(result);
  outstanding += !inject;
}

static void post_receive(char *bytes, size_t size) {
  ssize_t result;
  while ((result = fi_trecv(ep, bytes, size, NULL, FI_ADDR_UNSPEC, TAG, 0, NULL)) == -FI_EAGAIN)
    progress();
  MUST(result);
  outstanding++;
}

static void open_endpoint(const char *provider, struct name *mine, struct name *theirs) {
  struct fi_info *hints = fi_allocinfo(), *info;
  struct fid_fabric *fabric;
  struct fid_domain *domain;
  struct fid_av *av;
  hints->caps = FI_TAGGED;
  hints->ep_attr->type = FI_EP_RDM;
  hints->domain_attr->threading = FI_THREAD_DOMAIN;
  hints->domain_attr->mr_mode = FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY;
  hints->fabric_attr->prov_name = strdup(provider);
  int local = !strcmp(provider, "shm");
  MUST(fi_getinfo(FI_VERSION(1, 17), local ? NULL : "127.0.0.1", NULL, local ? 0 : FI_SOURCE, hints, &info));
  inject_size = info->tx_attr->inject_size;
  MUST(fi_fabric(info->fabric_attr, &fabric, NULL));
  MUST(fi_domain(fabric, info, &domain, NULL));
  MUST(fi_av_open(domain, &(struct fi_av_attr){.type = FI_AV_TABLE}, &av, NULL));
  MUST(fi_cq_open(domain, &(struct fi_cq_attr){.format = FI_CQ_FORMAT_TAGGED, .size = 1024}, &cq, NULL));
  MUST(fi_endpoint(domain, info, &ep, NULL));
  MUST(fi_ep_bind(ep, &av->fid, 0));
  MUST(fi_ep_bind(ep, &cq->fid, FI_TRANSMIT | FI_RECV));
  MUST(fi_enable(ep));
  size_t length = sizeof mine->bytes;
  MUST(fi_getname(&ep->fid, mine->bytes, &length));
  mine->ready = 1;
  while (!theirs->ready) {}
  MUST(fi_av_insert(av, theirs->bytes, 1, &peer, 0, NULL));
}

/* The shm provider would leave its file behind. */
static void close_endpoint(void) { fi_close(&ep->fid); }

static void print_version(void) { printf("libfabric %u.%u\n", FI_MAJOR(fi_version()), FI_MINOR(fi_version())); }
