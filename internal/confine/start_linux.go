package confine

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// Supported says whether this system has network namespaces.
const Supported = true

const (
	// helper is the name under which the program runs inside the namespace.
	// Its arguments are the addresses, the command's path and the command's own.
	helper = "botiquette-confine"
	// parentFD is the helper's end of the socket.
	parentFD = 3
)

// Start starts cmd in a new network namespace, and returns a listener for each
// of addresses, which are on the namespace's loopback. cmd has no ExtraFiles.
func Start(cmd *exec.Cmd, addresses []string) ([]net.Listener, error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer unix.Close(pair[0]) //nolint:errcheck // it is only read
	theirs := os.NewFile(uintptr(pair[1]), "socket")

	attr := cmp.Or(cmd.SysProcAttr, new(syscall.SysProcAttr))
	attr.Cloneflags, attr.Pdeathsig = unix.CLONE_NEWNET, unix.SIGKILL // without its parent the command reaches nothing
	if !privileged() {
		// In a user namespace anyone may set up a network. The command keeps its IDs.
		attr.Cloneflags |= unix.CLONE_NEWUSER
		attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}}
		attr.AmbientCaps = []uintptr{unix.CAP_NET_ADMIN, unix.CAP_NET_BIND_SERVICE}
	}
	cmd.Args = slices.Concat([]string{helper, strings.Join(addresses, " "), cmd.Path}, cmd.Args)
	cmd.Path, cmd.SysProcAttr, cmd.ExtraFiles = "/proc/self/exe", attr, []*os.File{theirs}
	err = cmd.Start()
	_ = theirs.Close()
	if err != nil {
		return nil, fmt.Errorf("the system gives no network namespace: %w", cmp.Or(errors.Unwrap(err), err))
	}

	listeners, err := receive(pair[0], len(addresses))
	if err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	return listeners, err
}

// privileged reports whether this process may set up a network without a user
// namespace, in which root would lose its rights to other users' files.
func privileged() bool {
	const needed = 1<<unix.CAP_SYS_ADMIN | 1<<unix.CAP_NET_ADMIN
	var sets [2]unix.CapUserData
	err := unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0])
	return err == nil && os.Geteuid() == 0 && sets[0].Effective&needed == needed
}

// receive reads the helper's one message: its listeners, or else the text of an error.
func receive(socket, count int) (listeners []net.Listener, err error) {
	text, control := make([]byte, 1024), make([]byte, unix.CmsgSpace(4*count))
	n, controlSize, _, _, err := unix.Recvmsg(socket, text, control, unix.MSG_CMSG_CLOEXEC)
	if err != nil {
		return nil, err
	}
	messages, err := unix.ParseSocketControlMessage(control[:controlSize])
	if err != nil || len(messages) == 0 {
		return nil, errors.New(cmp.Or(string(text[:n]), "the process ended before it had a network"))
	}
	fds, err := unix.ParseUnixRights(&messages[0])
	for _, fd := range fds {
		f := os.NewFile(uintptr(fd), "listener")
		l, listening := net.FileListener(f) // with its own copy
		listeners, err = append(listeners, l), errors.Join(err, listening, f.Close())
	}
	return listeners, err
}

// The helper runs in init, which stays on one thread: capabilities belong to a thread.
func init() {
	if len(os.Args) < 4 || os.Args[0] != helper {
		return
	}
	unix.CloseOnExec(parentFD)
	if err := setUp(strings.Fields(os.Args[1])); err != nil {
		_, _ = unix.Write(parentFD, []byte(err.Error()))
		os.Exit(1)
	}
	err := unix.Exec(os.Args[2], os.Args[3:], os.Environ())
	fmt.Fprintf(os.Stderr, "botiquette: cannot run %q: %v\n", os.Args[2], err)
	os.Exit(126) // as a shell does
}

func setUp(addresses []string) error {
	if err := startLoopback(); err != nil {
		return fmt.Errorf("the system does not let the namespace have a loopback interface: %w", err)
	}
	var fds []int
	for _, address := range addresses {
		l, err := net.Listen("tcp", address)
		if err != nil {
			return err
		}
		f, err := l.(*net.TCPListener).File()
		if err != nil {
			return err
		}
		defer f.Close() //nolint:errcheck // the parent has its own copy
		fds = append(fds, int(f.Fd()))
	}
	if err := unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0); err != nil {
		return err
	}
	return unix.Sendmsg(parentFD, []byte{0}, unix.UnixRights(fds...), nil, 0)
}

func startLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	lo, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	lo.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, lo)
}
