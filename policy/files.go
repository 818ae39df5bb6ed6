package policy

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Files expands paths to policy files. A file is taken whatever its name. A folder gives its
// *.yaml, *.yml and *.policy.json at any depth, in order of name, and must hold at least one.
//
// Symbolic links are followed and hidden entries skipped: a Kubernetes volume keeps its files in
// a hidden folder and links to them. A path that comes up twice is listed once.
func Files(paths ...string) ([]string, error) {
	var files []string
	listed := map[string]bool{}
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, fmt.Errorf("find policies: %w", err)
		}
		found := []string{path}
		if info.IsDir() {
			if found, err = walk(path, map[string]bool{}); err != nil {
				return nil, fmt.Errorf("find policies: %w", err)
			}
		}
		if len(found) == 0 {
			return nil, fmt.Errorf("the folder %s holds no policy (*.yaml, *.yml or *.policy.json)", path)
		}
		for _, file := range found {
			if clean := filepath.Clean(file); !listed[clean] {
				listed[clean] = true
				files = append(files, file)
			}
		}
	}
	return files, nil
}

// walk lists the policies under dir. visited holds real paths, so that links cannot make it loop.
func walk(dir string, visited map[string]bool) ([]string, error) {
	resolved, err := filepath.Abs(dir)
	if err == nil {
		resolved, err = filepath.EvalSymlinks(resolved)
	}
	if err != nil || visited[resolved] {
		return nil, err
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
		info, err := os.Stat(path)
		if err == nil && info.IsDir() {
			below, err := walk(path, visited)
			if err != nil {
				return nil, err
			}
			files = append(files, below...)
		} else if isPolicyName(e.Name()) {
			if err != nil {
				return nil, err
			}
			files = append(files, path)
		}
	}
	return files, nil
}

func isPolicyName(name string) bool {
	name = strings.ToLower(name)
	return strings.HasSuffix(name, ".yaml") || strings.HasSuffix(name, ".yml") || strings.HasSuffix(name, ".policy.json")
}
