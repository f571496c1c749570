package statedir

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
)

// An Occupant records which folder has a workspace's path.
type Occupant struct {
	Version  int      `json:"version"`
	Identity string   `json:"identity"`
	Former   []string `json:"former,omitempty"` // the folders that had the path before, oldest first
	// Settled says that no crash under another path has left anything in the folder that is yet to be dealt with.
	Settled bool `json:"settled,omitempty"`
}

const (
	occupantVersion = 1
	maxFormer       = 100
)

func (f Folder) occupantPath() string { return filepath.Join(f.Path, "folder.json") }

// Occupant returns the record, which is empty if there is none or it is damaged.
func (f Folder) Occupant() Occupant {
	var o Occupant
	data, err := os.ReadFile(f.occupantPath())
	if err != nil || json.Unmarshal(data, &o) != nil {
		return Occupant{}
	}
	return o
}

// SetOccupant replaces the record. The caller holds the workspace's lock.
func (f Folder) SetOccupant(o Occupant) error {
	if f.Occupant().Version > occupantVersion {
		return nil // a later release wrote it
	}
	o.Version = occupantVersion
	return SaveJSON(f.occupantPath(), o)
}

// FollowedBy returns the record for when the folder with this identity has the path.
func (o Occupant) FollowedBy(identity string) Occupant {
	if o.Identity == identity {
		return o
	}
	former := append(slices.Clone(o.Former), o.Identity)
	former = slices.DeleteFunc(former, func(id string) bool { return id == "" || id == identity })
	return Occupant{Identity: identity, Former: former[max(0, len(former)-maxFormer):]}
}

// SteadyPath returns the path of the flag by which a commit tells readers that it is renaming nothing.
func (f Folder) SteadyPath() string { return filepath.Join(f.Path, "steady") }

// LockPath returns the path of the workspace's lock.
func (f Folder) LockPath() string { return filepath.Join(f.Path, "lock") }

// Others returns the other workspaces' parts of the state folder.
func (f Folder) Others() (others []Folder) {
	parent := filepath.Dir(f.Path)
	entries, _ := os.ReadDir(parent) // what cannot be listed cannot be used either
	for _, e := range entries {
		if path := filepath.Join(parent, e.Name()); e.IsDir() && path != f.Path {
			others = append(others, Folder{Path: path, Top: f.Top})
		}
	}
	return others
}
