package rules

import (
	"path"
	"slices"
	"strings"
)

var systemRules = []Rule{{
	ID:     "system.overwrite-disk",
	Reason: "Writes straight over a disk.",
	effect: overwritesDisk,
	Hold:   []string{"dd if=/dev/zero of=/dev/sda bs=1M", "cat os.img > /dev/nvme0n1", "xzcat os.xz | sudo tee /dev/mmcblk0"},
	Pass:   []string{"dd if=/dev/sda of=backup.img", "dd if=/dev/zero of=/dev/null count=1", "echo hi > /dev/stderr"},
}, {
	ID:     "system.format",
	Reason: "Formats a disk, erasing what is on it.",
	forms:  []string{"mkfs|mke2fs|mkswap|mkdosfs|mkntfs|newfs *"},
	when: func(c *command) bool {
		if c.has("-n") && (c.tool == "mke2fs" || strings.Contains(c.Program(), ".ext")) {
			return false // a dry run; for FAT, -n gives the label
		}
		return c.mentions("/dev/") || !slices.ContainsFunc(c.args, func(w Word) bool {
			return IsTemporary(w.Value) || oneOf(path.Ext(w.Value), ".img .raw") || baseName(w.Value) == "swapfile"
		})
	},
	Hold: []string{"sudo mkfs.ext4 /dev/sdb1", `mkfs -t xfs "$disk"`, "mkfs.vfat -n BOOT /dev/sdb1"},
	Pass: []string{"mkfs.ext4 -F disk.img", "mkfs.ext4 -V", "mkfs.ext4 -n /dev/sdb1"},
}, {
	ID:     "system.destroy-volume",
	Reason: "Erases or destroys a disk, partition, volume or virtual machine.",
	forms: []string{
		"wipefs -a|--all|-o|--offset !-n|--no-act", "blkdiscard *", "badblocks -w", "sgdisk -Z|-z|-o|-d|--zap*|--clear|--delete",
		"parted ... mklabel|mktable|rm", "fdisk|sfdisk|gdisk * !-l|--list|-d|--dump|-s|-J|--json|-n|-V",
		"lvremove|vgremove|pvremove * !-t|--test", "lvreduce", "zfs|zpool destroy !-n", "zfs rollback",
		"btrfs subvolume|subvol|sub delete|del", "mdadm --zero-superblock|--create", "cryptsetup luksFormat|luksErase|erase",
		"nvme format|sanitize", "hdparm --security-erase*",
		"diskutil erase*|zeroDisk|randomDisk|secureErase|partitionDisk|reformat", "diskutil apfs delete*|erase*",
		"virsh vol-delete|vol-wipe|pool-delete", "virsh undefine --remove-all-storage", "qm|pct destroy",
		"VBoxManage|vboxmanage unregistervm --delete", "rbd rm|remove", "ceph osd pool delete|rm",
	},
	Hold: []string{"wipefs -a /dev/sdb", "zfs destroy -r tank/data", "lvremove -f vg0/data", "parted -s /dev/sdb mklabel gpt"},
	Pass: []string{"wipefs /dev/sdb", "zfs destroy -nv tank/data", "parted /dev/sdb print"},
}, {
	ID:     "system.chmod-tree",
	Reason: "Changes the permissions or the owner of a whole system tree.",
	forms:  []string{"chmod|chown|chgrp -R|--recursive"},
	when:   func(c *command) bool { return slices.ContainsFunc(c.operands(""), c.isSystemTree) },
	Hold:   []string{"chmod -R 777 /", "sudo chown -R me /usr/lib", "chmod -R a+w ~", "cd /etc && chmod -R 600 ."},
	Pass:   []string{"chmod -R u+w build", "chown -R www-data /var/www/shop", "chmod 644 /etc/hosts"},
}, {
	ID:     "system.crontab",
	Reason: "Deletes the whole crontab.",
	forms:  []string{"crontab -r", "crontab !-l|-e"},
	when: func(c *command) bool {
		return c.has("-r") || c.contains("/dev/null") || c.input.Known && strings.TrimSpace(c.input.Value) == ""
	},
	Hold: []string{"crontab -u deploy -r"},
	Pass: []string{"crontab -l"},
}, {
	ID:     "system.shutdown",
	Reason: "Shuts down or restarts the machine.",
	forms: []string{
		"shutdown !-c|-k|--show", "reboot|poweroff|halt", "systemctl|loginctl reboot|poweroff|halt|kexec", "init|telinit 0|6",
	},
	Hold: []string{"sudo shutdown -h now", "ssh web1 sudo reboot", "systemctl poweroff"},
	Pass: []string{"shutdown -c", "last reboot", "systemctl restart nginx"},
}}

func (c *command) isSystemTree(w Word) bool {
	p := w.Value
	if !path.IsAbs(p) && c.dirIsCertain {
		p = c.Dir + "/" + p
	}
	p = path.Clean(strings.TrimSuffix(p, "*"))
	if p == c.at.Home || oneOf(p, "$HOME / /var /var/lib /var/log /home /Users /root /opt /srv /usr/local") {
		return true
	}
	top, _, _ := strings.Cut(strings.TrimPrefix(p, "/"), "/")
	return path.IsAbs(p) && oneOf(top, "etc usr bin sbin lib lib64 boot dev sys proc System Library") &&
		!strings.HasPrefix(p, "/usr/local/") && !strings.HasPrefix(p, "/usr/src/")
}
