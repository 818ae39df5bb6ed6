package policy

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Files expands paths to policy files. A file is taken whatever its name. A folder gives, at any
// depth and in order of name, its *.yaml, *.yml and *.policy.json, less the files that tools_from
// or include names, and each other *.json that holds a policy. It must give at least one. Any other file that
// looks like a policy, by its name or its text, is an error, unless it is a backup beside its original.
// So is a *.json that does not parse, since there is no telling what it was.
//
// Symbolic links are followed and hidden entries skipped: a Kubernetes volume keeps its files in
// a hidden folder and links to them. A path that comes up twice is listed once.
func Files(paths ...string) ([]string, error) {
	var files []string
	listed, given := map[string]bool{}, map[string]bool{}
	for _, path := range paths {
		given[filepath.Clean(path)] = true
	}
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, fmt.Errorf("find policies: %w", err)
		}
		found := []string{path}
		if info.IsDir() {
			if found, err = inFolder(path, given); err != nil {
				return nil, err
			}
		}
		for _, file := range found {
			if clean := filepath.Clean(file); !listed[clean] {
				listed[clean] = true
				files = append(files, file)
			}
		}
	}
	return slices.DeleteFunc(files, namedBy(files).isIncluded), nil
}

// inFolder returns a folder's policies. Those that were given by name need not look like one.
func inFolder(dir string, given map[string]bool) ([]string, error) {
	all, err := walk(dir, map[string]bool{})
	if err != nil {
		return nil, fmt.Errorf("find policies: %w", err)
	}
	var policies []string
	refusals := map[string]error{}
	for _, file := range all {
		take, refusal := classify(file)
		if take || given[file] {
			policies = append(policies, file)
		} else if refusal != nil {
			refusals[file] = refusal
		}
	}

	named := namedBy(policies)
	policies = slices.DeleteFunc(policies, named.isImported)
	var refused []error
	for _, file := range all {
		if refusals[file] != nil && !named.isImported(file) && !named.isIncluded(file) {
			refused = append(refused, refusals[file])
		}
	}
	if len(policies) == 0 && len(refused) == 0 {
		return nil, fmt.Errorf("the folder %s holds no policy (*.yaml, *.yml or *.json)", dir)
	}
	return policies, errors.Join(refused...)
}

// classify says whether a file in a folder is to be loaded, and if not, why it cannot be passed over.
func classify(path string) (take bool, refusal error) {
	name := filepath.Base(path)
	ext := strings.ToLower(filepath.Ext(name))
	info, err := os.Stat(path)
	switch {
	case isPolicyName(name):
		return err == nil, err
	case err != nil && (ext == "" || ext == ".json" || policySuffix.MatchString(name)):
		return false, fmt.Errorf("a link in a policy folder cannot be followed: %w", err)
	case err != nil || !info.Mode().IsRegular():
		return false, nil
	}

	original := policySuffix.FindStringSubmatch(name)
	hasOriginal := original != nil && exists(filepath.Join(filepath.Dir(path), original[1]))
	if backup := backupSuffix.FindStringIndex(name); backup != nil && (hasOriginal || backup[0] > 0 && exists(strings.TrimSuffix(path, name[backup[0]:]))) {
		return false, nil
	}
	data, err := sample(path)
	if err != nil && ext == ".json" {
		return false, err
	}
	const leaveOut = "to leave it out, move it or start its name with a dot"
	isPolicy := looksLikePolicy(name, data) && ext != ".md"
	// These may hold comments, which no parser here takes.
	isPolicy = isPolicy || (ext == ".jsonc" || ext == ".json5") && hasPolicyKeys(data) && checkJSON(data) != nil
	switch {
	case isPolicy && ext == ".json":
		return true, nil
	case isPolicy || original != nil && !hasOriginal:
		return false, fmt.Errorf("%q looks like a policy, but its name does not end in .yaml, .yml or .json; rename it, or %s", path, leaveOut)
	case ext != ".json":
		return false, nil
	}
	if err := checkJSON(data); err != nil {
		return false, fmt.Errorf("%q may be a policy, but %w; mend it, or %s", path, err, leaveOut)
	}
	return false, nil
}

func isPolicyName(name string) bool {
	name = strings.ToLower(name)
	return strings.HasSuffix(name, ".yaml") || strings.HasSuffix(name, ".yml") || strings.HasSuffix(name, ".policy.json")
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// realPath returns path itself if it leads nowhere.
func realPath(path string) string {
	resolved, err := filepath.Abs(path)
	if err == nil {
		resolved, err = filepath.EvalSymlinks(resolved)
	}
	if err != nil {
		return path
	}
	return resolved
}

// walk lists the files under dir. visited holds real paths, so that links cannot make it loop.
func walk(dir string, visited map[string]bool) ([]string, error) {
	resolved := realPath(dir)
	if visited[resolved] {
		return nil, nil
	}
	visited[resolved] = true
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var files []string
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), ".") {
			continue
		}
		path := filepath.Join(dir, e.Name())
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			files = append(files, path)
			continue
		}
		below, err := walk(path, visited)
		if err != nil {
			return nil, err
		}
		files = append(files, below...)
	}
	return files, nil
}
