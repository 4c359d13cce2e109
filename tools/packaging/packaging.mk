.PHONY: install package

install: ## Install the libraries, headers and `weft` under PREFIX
	$(call prepare,plot)
	$(call compile,installable)
	cmake --install "$(BUILD)" --prefix "$(PREFIX)"

package: ## Write a .deb and a tarball to build/packages/
	$(call prepare,package)
	$(call compile,installable)
	cd "$(BUILD)" && cpack
