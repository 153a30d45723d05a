package org.jfabric.verbs;

/**
 * The constants and struct layouts of {@code infiniband/verbs.h} on x86-64. A test checks each
 * against the header by its name: {@code Wc.BYTE_LEN} is the offset of {@code ibv_wc.byte_len}, two
 * underscores are a dot, and {@code QPS_RTR} is {@code IBV_QPS_RTR}.
 */
final class Ibv {
  static final int PORT_ACTIVE = 4;
  static final int LINK_LAYER_ETHERNET = 2;
  static final int QPF_GRH_REQUIRED = 1;
  static final int GID_TYPE_ROCE_V2 = 2;

  static final int ACCESS_LOCAL_WRITE = 1;
  static final int ACCESS_REMOTE_WRITE = 2;
  static final int ACCESS_REMOTE_READ = 4;

  static final int QPT_RC = 2;
  static final int QPS_INIT = 1;
  static final int QPS_RTR = 2;
  static final int QPS_RTS = 3;
  static final int QP_STATE = 1;
  static final int QP_ACCESS_FLAGS = 1 << 3;
  static final int QP_PKEY_INDEX = 1 << 4;
  static final int QP_PORT = 1 << 5;
  static final int QP_AV = 1 << 7;
  static final int QP_PATH_MTU = 1 << 8;
  static final int QP_TIMEOUT = 1 << 9;
  static final int QP_RETRY_CNT = 1 << 10;
  static final int QP_RNR_RETRY = 1 << 11;
  static final int QP_RQ_PSN = 1 << 12;
  static final int QP_MAX_QP_RD_ATOMIC = 1 << 13;
  static final int QP_MIN_RNR_TIMER = 1 << 15;
  static final int QP_SQ_PSN = 1 << 16;
  static final int QP_MAX_DEST_RD_ATOMIC = 1 << 17;
  static final int QP_DEST_QPN = 1 << 20;

  static final int WR_RDMA_WRITE = 0;
  static final int WR_SEND = 2;
  static final int WR_SEND_WITH_IMM = 3;
  static final int WR_RDMA_READ = 4;
  static final int SEND_SIGNALED = 2;
  static final int SEND_INLINE = 8;
  static final int WC_SUCCESS = 0;
  static final int WC_WITH_IMM = 2;

  static final int EVENT_CQ_ERR = 0;
  static final int EVENT_QP_FATAL = 1;
  static final int EVENT_QP_REQ_ERR = 2;
  static final int EVENT_QP_ACCESS_ERR = 3;
  static final int EVENT_DEVICE_FATAL = 8;
  static final int EVENT_PORT_ERR = 10;

  static final class Context {
    static final int SIZE = 328;
    static final int OPS__POLL_CQ = 96;
    static final int OPS__REQ_NOTIFY_CQ = 104;
    static final int OPS__POST_SEND = 208;
    static final int OPS__POST_RECV = 216;
    static final int ASYNC_FD = 268;
  }

  static final class DeviceAttr {
    static final int SIZE = 232;
    static final int MAX_QP_WR = 112;
    static final int MAX_CQE = 132;
    static final int MAX_QP_RD_ATOM = 144;
    static final int MAX_QP_INIT_RD_ATOM = 156;
    static final int PHYS_PORT_CNT = 227;
  }

  static final class PortAttr {
    static final int SIZE = 52;
    static final int STATE = 0;
    static final int ACTIVE_MTU = 8;
    static final int GID_TBL_LEN = 12;
    static final int MAX_MSG_SZ = 20;
    static final int LID = 34;
    static final int LINK_LAYER = 46;
    static final int FLAGS = 47;
  }

  static final class GidEntry {
    static final int SIZE = 32;
    static final int GID = 0;
    static final int GID_INDEX = 16;
    static final int PORT_NUM = 20;
    static final int GID_TYPE = 24;
    static final int NDEV_IFINDEX = 28;
  }

  static final class Mr {
    static final int SIZE = 48;
    static final int LKEY = 36;
    static final int RKEY = 40;
  }

  static final class CompChannel {
    static final int SIZE = 16;
    static final int FD = 8;
  }

  static final class Qp {
    static final int SIZE = 160;
    static final int QP_NUM = 52;
  }

  static final class QpInitAttr {
    static final int SIZE = 64;
    static final int SEND_CQ = 8;
    static final int RECV_CQ = 16;
    static final int CAP__MAX_SEND_WR = 32;
    static final int CAP__MAX_RECV_WR = 36;
    static final int CAP__MAX_SEND_SGE = 40;
    static final int CAP__MAX_RECV_SGE = 44;
    static final int CAP__MAX_INLINE_DATA = 48;
    static final int QP_TYPE = 52;
  }

  static final class QpAttr {
    static final int SIZE = 144;
    static final int QP_STATE = 0;
    static final int PATH_MTU = 8;
    static final int RQ_PSN = 20;
    static final int SQ_PSN = 24;
    static final int DEST_QP_NUM = 28;
    static final int QP_ACCESS_FLAGS = 32;
    static final int AH_ATTR__GRH__DGID = 56;
    static final int AH_ATTR__GRH__SGID_INDEX = 76;
    static final int AH_ATTR__GRH__HOP_LIMIT = 77;
    static final int AH_ATTR__DLID = 80;
    static final int AH_ATTR__IS_GLOBAL = 85;
    static final int AH_ATTR__PORT_NUM = 86;
    static final int MAX_RD_ATOMIC = 126;
    static final int MAX_DEST_RD_ATOMIC = 127;
    static final int MIN_RNR_TIMER = 128;
    static final int PORT_NUM = 129;
    static final int TIMEOUT = 130;
    static final int RETRY_CNT = 131;
    static final int RNR_RETRY = 132;
  }

  static final class Sge {
    static final int SIZE = 16;
    static final int ADDR = 0;
    static final int LENGTH = 8;
    static final int LKEY = 12;
  }

  static final class SendWr {
    static final int SIZE = 128;
    static final int WR_ID = 0;
    static final int NEXT = 8;
    static final int SG_LIST = 16;
    static final int NUM_SGE = 24;
    static final int OPCODE = 28;
    static final int SEND_FLAGS = 32;
    static final int IMM_DATA = 36;
    static final int WR__RDMA__REMOTE_ADDR = 40;
    static final int WR__RDMA__RKEY = 48;
  }

  static final class RecvWr {
    static final int SIZE = 32;
    static final int WR_ID = 0;
    static final int SG_LIST = 16;
    static final int NUM_SGE = 24;
  }

  static final class Wc {
    static final int SIZE = 48;
    static final int WR_ID = 0;
    static final int STATUS = 8;
    static final int BYTE_LEN = 20;
    static final int IMM_DATA = 24;
    static final int WC_FLAGS = 36;
  }

  static final class AsyncEvent {
    static final int SIZE = 16;
    static final int ELEMENT = 0;
    static final int EVENT_TYPE = 8;
  }

  private Ibv() {}
}
