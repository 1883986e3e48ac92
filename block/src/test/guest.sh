#!/usr/bin/env bash
# guest.sh KERNEL-DIR SCRIPT NVME-IMAGE DISK-URI: runs the script in an emulated machine whose root is this one's, read-only.
# KERNEL-DIR has boot/ and lib/modules/ of Debian's kernel for x86-64. It also takes qemu-system-x86 and busybox-static.
set -euo pipefail
kernel=$1 script=$2 nvme=$3 disk=$4
root=$(dirname "$script")/initrd
mkdir -p "$root"/{bin,modules,host}
cp "$(command -v busybox)" "$root/bin/"

# Copies a module after those that it depends on. The package has no modules.dep.
add() {
  local file needed
  file=$(find "$kernel" -name "${1//[-_]/[-_]}.ko*" -print -quit)
  [[ -n $file && ! -e $root/modules/$1 ]] || return 0
  if [[ $file == *.xz ]]; then busybox xzcat "$file"; else cat "$file"; fi >"$root/modules/$1"
  for needed in $(grep -aoP '\0depends=\K[^\0]*' "$root/modules/$1" | tr , ' '); do add "$needed"; done
  echo "$1" >>"$root/order"
}
for module in virtio_pci virtio_blk 9pnet_virtio 9p crc32c_generic crct10dif_generic nvme ext4; do add $module; done

cat >"$root/init" <<END
#!/bin/busybox sh
for module in \$(busybox cat /order); do busybox insmod /modules/\$module; done
busybox mount -t 9p -o ro,trans=virtio,version=9p2000.L,cache=loose,msize=512000 host /host
busybox mount -t devtmpfs dev /host/dev
busybox mount -t proc proc /host/proc
busybox mount -t sysfs sys /host/sys
busybox mount -t tmpfs run /host/run
until [ -e /host/dev/ng0n1 ]; do busybox sleep 0.1; done
PATH=/usr/sbin:/usr/bin:/sbin:/bin JAVA_TOOL_OPTIONS="-Djava.io.tmpdir=/run -XX:-UsePerfData" /bin/busybox chroot /host /bin/sh "$script"
/bin/busybox poweroff -f
END
chmod +x "$root/init"
(cd "$root" && find . | busybox cpio -o -H newc) >"$root.cpio"

exec qemu-system-x86_64 -accel tcg -m 1024 -nodefaults -display none -serial stdio -no-reboot \
  -kernel "$kernel"/boot/vmlinuz-* -initrd "$root.cpio" -append "console=ttyS0 quiet panic=-1 mitigations=off cryptomgr.notests" \
  -virtfs local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap \
  -drive "file=$nvme,if=none,id=nvme,format=raw,discard=unmap" -device nvme,drive=nvme,serial=plait \
  -drive "file=$disk,if=virtio,format=raw,discard=unmap"
